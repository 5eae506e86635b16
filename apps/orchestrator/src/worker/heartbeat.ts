import { announceWorker, renewLeases, type Claim, type WorkerRecord } from '@radioprint/store';
import type { WorkerContext } from './context.js';
import { repeat } from './waiting.js';

export interface Lease extends Claim {
  progress: number;
  /** The task has been deleted, or given to another attempt. */
  readonly lost: AbortController;
  /** The task should be handed back. */
  readonly recalled: AbortController;
}

/** Tells Postgres that the worker and its attempts are alive, and learns which of them should end. */
export class Heartbeat {
  private readonly leases = new Set<Lease>();
  private heardAt = -Infinity;
  private inTouchSince = Infinity;

  constructor(
    private readonly context: WorkerContext,
    private readonly record: () => WorkerRecord,
  ) {
    context.stopping.addEventListener('abort', () => this.leases.forEach((lease) => lease.recalled.abort()));
  }

  get inTouch(): boolean {
    return performance.now() - this.heardAt < (this.context.settings.lease * 1000) / 2;
  }

  /** After an outage every lease has run out. Until the others have had time to renew theirs, none must be judged. */
  get mayJudgeOthers(): boolean {
    return this.inTouch && performance.now() - this.inTouchSince > (this.context.settings.lease * 1000) / 3;
  }

  async holding<Result>({ key, token }: Claim, work: (lease: Lease) => Promise<Result>): Promise<Result> {
    const lease = { key, token, progress: 0, lost: new AbortController(), recalled: new AbortController() };
    if (this.context.stopping.aborted) lease.recalled.abort();
    this.leases.add(lease);
    try {
      return await work(lease);
    } finally {
      this.leases.delete(lease);
    }
  }

  async beat(): Promise<void> {
    const { db, settings } = this.context;
    const leases = [...this.leases];
    const held = leases.length > 0 ? await renewLeases(db, leases, settings.lease) : [];
    for (const lease of leases) {
      const renewed = held.find(({ token }) => token === lease.token);
      if (!renewed) lease.lost.abort();
      else if (!renewed.wanted) lease.recalled.abort();
    }
    await announceWorker(db, this.record(), settings.lease);
    if (!this.inTouch) this.inTouchSince = performance.now();
    this.heardAt = performance.now();
  }

  run(): Promise<void> {
    const { settings, stopped, onTrouble } = this.context;
    return repeat({ seconds: Math.min(1, settings.lease / 6), signal: stopped }, () => this.beat().catch(onTrouble));
  }
}
