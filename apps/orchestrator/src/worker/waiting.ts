/** Wakes whoever waits for it. */
export class Bell {
  private wake = () => {};
  private rung = false;

  readonly ring = (): void => {
    this.rung = true;
    this.wake();
  };

  /** For one waiter at a time. Returns at once if the bell has rung since the last wait, so that no ring is lost. */
  async wait(atMostSeconds: number): Promise<void> {
    if (!this.rung) {
      const timer = setTimeout(this.ring, atMostSeconds * 1000);
      await new Promise<void>((resolve) => (this.wake = resolve));
      clearTimeout(timer);
    }
    this.rung = false;
  }
}

/** Does `step` now, and again after each `seconds` or ring of `bell`, until `signal`. */
export async function repeat(
  { seconds, signal, bell = new Bell() }: { seconds: number; signal: AbortSignal; bell?: Bell },
  step: () => Promise<void>,
): Promise<void> {
  signal.addEventListener('abort', bell.ring);
  while (!signal.aborted) {
    await step();
    await bell.wait(seconds);
  }
}

/** Stops waiting for `work` at `signal`, and throws its reason. The work itself goes on. */
export function unlessAborted<Result>(signal: AbortSignal, work: Promise<Result>): Promise<Result> {
  return new Promise((resolve, reject) => {
    const abort = () => reject(signal.reason as Error);
    if (signal.aborted) abort();
    signal.addEventListener('abort', abort);
    void work.then(resolve, reject).finally(() => signal.removeEventListener('abort', abort));
  });
}

export class LateError extends Error {}

export function within<Result>(seconds: number, what: string, work: Promise<Result>): Promise<Result> {
  const late = new AbortController();
  const timer = setTimeout(() => late.abort(new LateError(`${what} did not answer in ${seconds} s.`)), seconds * 1000);
  return unlessAborted(late.signal, work).finally(() => clearTimeout(timer));
}
