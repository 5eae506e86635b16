/** Keeps the `size` values that were asked for last. A failure is not kept. */
export function memory<Value>(size: number): (key: unknown, compute: () => Promise<Value>) => Promise<Value> {
  const kept = new Map<string, Value>();
  return async (key, compute) => {
    const text = JSON.stringify(key);
    const value = kept.get(text) ?? (await compute());
    kept.delete(text);
    kept.set(text, value);
    if (kept.size > size) kept.delete(kept.keys().next().value!);
    return value;
  };
}
