import pg from 'pg';

/** Up to `max` connections that survive the server's restart. `settings` are Postgres's own, and hold no spaces. */
export function openPool(url: string, max: number, settings: Record<string, string> = {}): pg.Pool {
  const pool = new pg.Pool({
    connectionString: url,
    max,
    connectionTimeoutMillis: 60_000,
    // Without probes, a query to a machine that has lost power would wait for ever.
    keepAlive: true,
    keepAliveInitialDelayMillis: 10_000,
    // Compiling a scheduling statement takes far longer than running it.
    options: Object.entries({ jit: 'off', ...settings })
      .map(([name, value]) => `-c ${name}=${value}`)
      .join(' '),
  });
  // A connection that breaks fails its query, and the pool replaces it. Unheard, the event would end the process.
  return pool.on('error', () => undefined).on('connect', (client) => client.on('error', () => undefined));
}
