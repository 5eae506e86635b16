/** What one benchmark found. `ours` and `peer` are medians, in `unit`. */
export interface Measurement {
  readonly ours: number;
  readonly unit: string;
  readonly peer?: number;
  /** How many times faster we are than the peer. */
  readonly speedup?: number;
  /** Which program the peer is, and anything else worth printing, such as a second baseline. */
  readonly details?: Readonly<Record<string, string | number>>;
}

export type Benchmark = () => Promise<Measurement>;

/** Does one round of work and gives the time that it took, so that it can leave its own set-up out. */
export type Contender = () => number | Promise<number>;

export function median(values: readonly number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

/** In milliseconds. */
export async function timed(work: () => unknown): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** In milliseconds of processor time, over all threads. Unlike the clock, it leaves out other programs' turns. */
export function cpuTimed(work: () => unknown): number {
  const start = process.cpuUsage();
  work();
  const { user, system } = process.cpuUsage(start);
  return (user + system) / 1000;
}

/** The median time of each contender. They take turns, so that a noisy machine disturbs them all alike. */
export async function interleave<Name extends string>(
  contenders: Readonly<Record<Name, Contender>>,
  { rounds = 9, warmUps = 1 } = {},
): Promise<Record<Name, number>> {
  const entries = Object.entries<Contender>(contenders).map(([name, run]) => ({ name, run, times: [] as number[] }));
  for (let round = -warmUps; round < rounds; round++) {
    for (const { run, times } of entries) {
      const time = await run();
      if (round >= 0) times.push(time);
    }
  }
  return Object.fromEntries(entries.map(({ name, times }) => [name, median(times)])) as Record<Name, number>;
}

/** For two times, where less is better. */
export const versus = (ours: number, peer: number, unit = 'ms'): Measurement => ({
  ours,
  peer,
  unit,
  speedup: peer / ours,
});
