import pg from 'pg';

/** Up to `max` connections that survive the server's restart. `settings` are Postgres's own. */
export function openPool(url: string, max: number, settings: Record<string, string> = {}): pg.Pool {
  // Compiling a scheduling statement takes far longer than running it.
  const all = JSON.stringify({ jit: 'off', ...settings });
  const pool = new pg.Pool({
    connectionString: url,
    max,
    connectionTimeoutMillis: 60_000,
    // Without probes, a query to a machine that has lost power would wait for ever.
    keepAlive: true,
    keepAliveInitialDelayMillis: 10_000,
    // Not as start-up options, which those of the URL would replace.
    // eslint-disable-next-line @typescript-eslint/no-misused-promises -- the pool awaits this, whatever its types say
    onConnect: (client) =>
      client.on('error', () => undefined).query('SELECT set_config(key, value, false) FROM json_each_text($1)', [all]),
  });
  // A connection that breaks fails its query, and the pool replaces it. Unheard, the event would end the process.
  return pool.on('error', () => undefined);
}
