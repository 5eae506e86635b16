export async function measureLatency(..._: unknown[]) {
  return { query: 0, lookup: 0 };
}
