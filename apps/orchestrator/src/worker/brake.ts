import { formatDuration } from '../output.js';
import type { WorkerContext } from './context.js';

const FAILURES_IN_A_ROW = 5;
/** In multiples of the first. */
const LONGEST_PAUSE = 20;

/** A broken machine fails tasks far faster than sound ones finish them, so it must stop taking them. */
export class Brake {
  private failures = 0;
  private pauses = 0;
  private since = -Infinity;
  private until = -Infinity;
  private cause = '';

  constructor(private readonly context: Pick<WorkerContext, 'settings' | 'log'>) {}

  get pausedBecause(): string | null {
    return performance.now() < this.until ? this.cause : null;
  }

  get secondsPaused(): number {
    return (performance.now() - this.since) / 1000;
  }

  /** Allows one more try. */
  resume(): void {
    this.until = -Infinity;
  }

  succeed(): void {
    this.failures = this.pauses = 0;
  }

  /** After a pause, one more failure starts a pause of twice the length. */
  fail(reason: string): void {
    const { settings, log } = this.context;
    if (++this.failures < FAILURES_IN_A_ROW || this.pausedBecause || settings.pause === 0) return;
    const seconds = settings.pause * Math.min(LONGEST_PAUSE, 2 ** this.pauses++);
    this.since = performance.now();
    this.until = this.since + seconds * 1000;
    this.cause = `${this.failures} tasks in a row failed. The last: ${reason}`;
    log.warn({ event: 'paused', seconds }, `Pausing for ${formatDuration(seconds)}. ${this.cause}`);
  }
}
