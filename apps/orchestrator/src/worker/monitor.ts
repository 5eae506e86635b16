import { once } from 'node:events';
import { createServer, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { InputError, messageOf } from '@radioprint/core';
import { collectDefaultMetrics, Counter, exponentialBuckets, Gauge, Histogram, Registry } from 'prom-client';
import { DEFAULT_PORT } from './settings.js';
import type { AttemptReport, Worker } from './worker.js';

type WorkerState = ReturnType<Worker['describe']>;

function problemsOf({ reachesDatabase, reachesQueue, pausedBecause }: WorkerState): string[] {
  // Anyone who can reach the port may ask, so why a task failed is left to the log.
  return [
    ...(reachesDatabase ? [] : ['Postgres is out of reach.']),
    ...(reachesQueue ? [] : ['The queue is out of reach.']),
    ...(pausedBecause ? ['It is paused.'] : []),
  ];
}

function createMetrics() {
  const registry = new Registry();
  collectDefaultMetrics({ register: registry });
  const named = (name: string, help: string, ...labelNames: string[]) => ({
    name: `radioprint_${name}`,
    help,
    labelNames,
    registers: [registry],
  });
  const attempts = new Counter(named('attempts_total', 'Attempts that have ended.', 'kind', 'outcome'));
  const seconds = new Histogram({
    ...named('attempt_seconds', 'From claim to the recorded end.', 'kind'),
    buckets: exponentialBuckets(0.25, 4, 9),
  });
  const slots = new Gauge(named('slots', 'Tasks that the worker may compute at once.'));
  const busy = new Gauge(named('slots_busy', 'Tasks in hand.'));
  const paused = new Gauge(named('paused', '1 while the worker takes no tasks.'));
  const reachable = new Gauge(named('reachable', '1 while the service answers.', 'service'));
  const waiting = new Gauge(named('queue_waiting', 'Jobs in a queue that the worker serves.', 'queue'));
  return {
    contentType: registry.contentType,
    count({ kind, outcome, seconds: taken }: AttemptReport): void {
      attempts.inc({ kind, outcome });
      seconds.observe({ kind }, taken);
    },
    render(state: WorkerState): Promise<string> {
      slots.set(state.slots);
      busy.set(state.busy);
      paused.set(Number(state.pausedBecause !== null));
      reachable.set({ service: 'postgres' }, Number(state.reachesDatabase));
      reachable.set({ service: 'queue' }, Number(state.reachesQueue));
      for (const { queue, jobs } of state.waiting) waiting.set({ queue }, jobs);
      return registry.metrics();
    },
  };
}

async function listen(server: Server, host: string, port?: number): Promise<void> {
  try {
    await once(server.listen(port ?? DEFAULT_PORT, host), 'listening');
  } catch (error) {
    // A second worker on a machine should start with no flags.
    if (port === undefined && (error as NodeJS.ErrnoException).code === 'EADDRINUSE') return listen(server, host, 0);
    throw new InputError(`Cannot serve metrics and health: ${messageOf(error)}. Check --host and --port.`);
  }
}

/** Serves /metrics, /health and /live. `describe` gives nothing until the worker has started. */
export async function startMonitor(host: string, port: number | undefined, describe: () => WorkerState | undefined) {
  const metrics = createMetrics();
  async function respond(path?: string): Promise<[status: number, type: string, body: string]> {
    const json = (status: number, body: object) => [status, 'application/json', JSON.stringify(body)] as const;
    const state = describe();
    if (path === '/live') return [...json(200, { live: true })];
    if (path === '/metrics' && state) return [200, metrics.contentType, await metrics.render(state)];
    if (path !== '/metrics' && path !== '/health') return [...json(404, { paths: ['/metrics', '/health', '/live'] })];
    const problems = state ? problemsOf(state) : ['It is starting.'];
    return [...json(problems.length > 0 ? 503 : 200, { healthy: problems.length === 0, problems })];
  }
  const server = createServer((request, response) => {
    respond(request.url?.split('?')[0]).then(
      ([status, type, body]) => response.writeHead(status, { 'content-type': type }).end(body),
      () => response.writeHead(500).end(),
    );
  });
  await listen(server, host, port);
  return {
    port: (server.address() as AddressInfo).port,
    count: (report: AttemptReport) => metrics.count(report),
    close: () => server.close().closeAllConnections(),
  };
}
