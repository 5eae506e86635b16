// Stands in for a slot's computing process. It only waits, so that all other time is the cluster's own.
import { randomBytes } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { TaskResult } from '@radioprint/store';

export interface WaitingSpec {
  seconds: number;
  metrics: number;
  epochs: number;
  /** By role. */
  artifactBytes: Record<string, number>;
}

async function answer({ seconds, metrics, epochs, artifactBytes }: WaitingSpec): Promise<void> {
  const startedAt = performance.now();
  if (seconds > 0) await sleep(seconds * 1000);
  const result: TaskResult = {
    status: 'succeeded',
    // Equal bytes would be stored only once.
    artifacts: Object.fromEntries(Object.entries(artifactBytes).map(([role, size]) => [role, randomBytes(size)])),
    metrics: Object.fromEntries(Array.from({ length: metrics }, (_, i) => [`metric ${i}`, { value: i / metrics }])),
    epochs: Array.from({ length: epochs }, (_, i) => ({ epoch: i + 1, loss: 1, accuracy: 1, learningRate: 1 })),
    hardware: { engine: 'none' },
    computeSeconds: (performance.now() - startedAt) / 1000,
  };
  process.send!({ type: 'result', result });
}

process.on('disconnect', () => process.exit());
process.on('message', ({ request }: { request?: { spec: WaitingSpec } }) => void (request && answer(request.spec)));
