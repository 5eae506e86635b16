import { setTimeout as sleep } from 'node:timers/promises';
import type { EngineName } from '@radioprint/engine';
import type { WorkerContext } from './context.js';
import type { TakenJob, TaskQueue } from './queue.js';
import type { Reconciler } from './reconciler.js';

const RETRY_MS = 1000;

/** One queue as a worker draws on it. It knows when the queue is not worth asking, and when it needs filling. */
export class Lane {
  /** Nothing was there at the last look, and nothing has been heard of since. */
  empty = false;
  private claimsSinceRefill = 0;

  /** `onJob` is called when an empty lane is worth asking again. */
  constructor(
    private readonly context: WorkerContext,
    readonly engine: EngineName,
    readonly queue: TaskQueue,
    readonly reconciler: Reconciler,
    private readonly onJob: () => void,
  ) {}

  async take(): Promise<TakenJob | undefined> {
    const job = await this.queue.take().catch(this.context.onTrouble);
    if (job) return job;
    this.refill();
    void this.awaitJob();
    return undefined;
  }

  private async awaitJob(): Promise<void> {
    this.empty = true;
    await this.queue.waitForJob().catch((error: unknown) => {
      this.context.onTrouble(error);
      return sleep(RETRY_MS, undefined, { ref: false });
    });
    this.empty = false;
    this.onJob();
  }

  private refill(): void {
    this.claimsSinceRefill = 0;
    this.reconciler.wake();
  }

  /** The queue is filled when this worker has used half its share, so that a large one releases many tasks at a time. */
  noteClaim(slots: number): void {
    if (++this.claimsSinceRefill >= slots / 2) this.refill();
  }

  /** The tasks that waited for the one that has ended may be all that is left. */
  noteEnd(): void {
    if (this.empty) this.refill();
  }
}
