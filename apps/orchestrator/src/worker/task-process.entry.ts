// The child process of one slot. It stays warm between tasks, and computes one at a time on one engine.
import { Worker } from 'node:worker_threads';
import { messageOf } from '@radioprint/core';
import { createEngine, type Engine } from '@radioprint/engine';
import { computeTask } from './compute-task.js';
import type { ChildMessage, TaskRequest } from './messages.js';

// A killed worker cannot end its child, and this thread may be too busy to notice. Another thread watches for it.
const WATCHDOG = `setInterval(() => process.ppid === ${process.ppid} || process.kill(process.pid, 'SIGKILL'), 200)`;
new Worker(WATCHDOG, { eval: true }).unref();
process.on('disconnect', () => process.exit());

const send = (message: ChildMessage) => process.send!(message);
let engine: Engine | undefined;

async function answer(request: TaskRequest): Promise<void> {
  try {
    engine ??= await createEngine({ name: request.spec.recipe.engine, device: 'cpu', threads: 1 });
    send({ result: await computeTask(engine, request, (progress) => send({ progress })) });
  } catch (error) {
    send({ error: messageOf(error) });
  }
}

process.on('message', (request: TaskRequest) => void answer(request));
