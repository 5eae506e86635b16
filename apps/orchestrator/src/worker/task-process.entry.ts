// The child process of one slot. It stays warm between tasks, and computes one at a time on one engine and device.
import { Worker } from 'node:worker_threads';
import { createEngine, type Device, type Engine, type EngineName } from '@radioprint/engine';
import { failureOf } from './blame.js';
import { computeTask } from './compute-task.js';
import type { Answer, ChildMessage, TaskRequest, WorkerMessage } from './messages.js';

const [name, device, workerPid] = process.argv.slice(2) as [EngineName, Device, string];

// A killed worker cannot end its child, and this thread may be too busy to notice. Another thread watches for it.
const WATCHDOG = `setInterval(() => process.ppid === ${Number(workerPid)} || process.kill(process.pid, 'SIGKILL'), 200)`;
new Worker(WATCHDOG, { eval: true }).unref();
process.on('disconnect', () => process.exit());

const send = (message: ChildMessage) => new Promise<void>((resolve) => process.send!(message, () => resolve()));
const COLLECT_EVERY_MS = 10_000;
let collectedAt = performance.now();
let engine: Engine | undefined;
let stopping: AbortController | undefined;

async function answer(request?: TaskRequest): Promise<Answer> {
  const { signal } = (stopping = new AbortController());
  try {
    engine ??= await createEngine({ name, device, threads: 1 });
    if (!request) return { type: 'ready' };
    const result = await computeTask(engine, request, {
      signal,
      checkpointEverySeconds: request.checkpointEverySeconds,
      onProgress: (share) => void send({ type: 'progress', share }),
      onCheckpoint: (bytes) => send({ type: 'checkpoint', bytes }),
    });
    return { type: 'result', result };
  } catch (error) {
    if (signal.aborted && error === signal.reason) return { type: 'stopped' };
    return failureOf(error, engine ? 'code' : 'machine');
  }
}

/** V8 lets dead arrays pile up over hundreds of tasks, and a machine has a process like this on every core. */
function collectGarbage(): void {
  if (performance.now() - collectedAt < COLLECT_EVERY_MS) return;
  globalThis.gc?.();
  collectedAt = performance.now();
}

process.on('message', (message: WorkerMessage) => {
  if (message.type === 'stop') stopping?.abort();
  else
    void answer(message.type === 'task' ? message.request : undefined)
      .then(send)
      .then(collectGarbage);
});
// Slurm and systemd signal every process of a job, and not the worker alone.
for (const signal of ['SIGTERM', 'SIGINT']) process.on(signal, () => stopping?.abort());
