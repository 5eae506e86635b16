import { GROUP_COLUMN, namedRecord } from '../bursts.js';
import type { Span } from '../captures/capture.js';
import { allocateFloats, recycle } from '../io/pool.js';
import { BATCH_VALUES, SLAB_VALUES } from '../limits.js';
import { labelAt, type Labels, type Stack } from './recording.js';

export interface Cut {
  readonly offset: number;
  readonly length?: number;
  readonly window?: number;
  readonly hop?: number;
}

/** A batch whose samples are read only if they are wanted. */
export interface Piece {
  readonly transmitters: string[];
  readonly columns: Record<string, string[]>;
  read(): Promise<Float32Array>;
}

/** Overlapping windows of a capture are cut in blocks of at most this many window lengths, and in ten blocks if it can be. */
const BLOCK_WINDOWS = 16;
const FEWEST_BLOCKS = 10;

/** Where the windows of each burst of a stack lie. A burst that is not cut into windows is its own only window. */
export interface Windows {
  /** In each burst; 0 if the bursts are too short. */
  readonly count: number;
  readonly length: number;
  readonly hop: number;
  /** How many in a row share a group. */
  readonly perGroup: number;
  /** From the start of one group to the next. */
  readonly groupStep: number;
}

export function windowsOf({ length: available, continuous }: Pick<Stack, 'length' | 'continuous'>, cut: Cut): Windows {
  const usable = cut.length ?? Math.max(0, available - cut.offset);
  const length = cut.window ?? usable;
  const hop = cut.hop ?? length;
  const fitting = (span: number) => (length === 0 || span < length ? 0 : 1 + Math.floor((span - length) / hop));
  const count = cut.offset + usable > available ? 0 : fitting(usable);
  if (!continuous) return { count, length, hop, perGroup: count, groupStep: 0 };
  if (hop >= length || count === 0) return { count, length, hop, perGroup: 1, groupStep: hop };
  // No window crosses from one block into the next, so blocks share no samples.
  const perGroup = fitting(Math.min(BLOCK_WINDOWS * length, Math.max(2 * length, usable / FEWEST_BLOCKS)));
  const groupStep = length + (perGroup - 1) * hop;
  return {
    count: perGroup * Math.floor(usable / groupStep) + fitting(usable % groupStep),
    length,
    hop,
    perGroup,
    groupStep,
  };
}

/** Numbers the groups of one import in order of appearance. */
export class Groups {
  private next = 0;
  private readonly shared = new Map<string, number>();

  startRecording(): void {
    this.shared.clear();
  }

  /** Gives the group of each window of each burst of `stack`. */
  reserve(stack: Stack, { count, perGroup }: Windows): (burst: number, window: number) => string {
    const given = stack.columns.get(GROUP_COLUMN);
    if (given !== undefined) return (burst) => labelAt(given, burst);
    if (stack.group !== undefined) {
      const group = this.shared.get(stack.group) ?? this.next++;
      this.shared.set(stack.group, group);
      return () => String(group);
    }
    const [first, perBurst] = [this.next, Math.ceil(count / perGroup)];
    this.next += stack.bursts * perBurst;
    return (burst, window) => String(first + burst * perBurst + Math.floor(window / perGroup));
  }
}

/** `groups` is given when the dataset has the group column. */
export function* cutStack(stack: Stack, cut: Cut, columnNames: readonly string[], groups?: Groups): Generator<Piece> {
  const windows = windowsOf(stack, cut);
  const { count, length, hop, perGroup, groupStep } = windows;
  if (count === 0) return;
  const groupOf = groups?.reserve(stack, windows);
  const startOf = (window: number) =>
    cut.offset + Math.floor(window / perGroup) * groupStep + (window % perGroup) * hop;

  const piece = (bursts: Span, first: number, each: number): Piece => {
    const tabulate = (valueAt: (burst: number, window: number) => string) => {
      const values = new Array<string>(bursts.length * each);
      for (let i = 0; i < values.length; i++)
        values[i] = valueAt(bursts.start + Math.floor(i / each), first + (i % each));
      return values;
    };
    const spread = (labels: Labels = '') =>
      typeof labels === 'string'
        ? new Array<string>(bursts.length * each).fill(labels)
        : tabulate((burst) => labels[burst]);
    const columns = namedRecord(columnNames.map((name) => [name, spread(stack.columns.get(name))]));
    if (groupOf) columns[GROUP_COLUMN] = tabulate(groupOf);
    const starts = Array.from({ length: each }, (_, i) => startOf(first + i));
    return {
      transmitters: spread(stack.transmitters),
      columns,
      read: () => readWindows(stack, bursts, starts, length),
    };
  };

  const windowValues = stack.planes * Math.max(length, count > 1 ? hop : 0);
  const burstsPerRead = readSize(count * windowValues, stack.grain ?? 1);
  const windowsPerRead = burstsPerRead > 1 ? count : Math.ceil(BATCH_VALUES / windowValues);
  for (let start = 0; start < stack.bursts; start += burstsPerRead) {
    const bursts = { start, length: Math.min(burstsPerRead, stack.bursts - start) };
    for (let first = 0; first < count; first += windowsPerRead)
      yield piece(bursts, first, Math.min(windowsPerRead, count - first));
  }
}

function readSize(burstValues: number, grain: number): number {
  const efficient = grain * Math.ceil(BATCH_VALUES / (grain * burstValues));
  return Math.max(1, Math.min(efficient, Math.floor(SLAB_VALUES / burstValues)));
}

async function readWindows(stack: Stack, bursts: Span, starts: number[], length: number): Promise<Float32Array> {
  const span = { start: starts[0], length: starts[starts.length - 1] + length - starts[0] };
  const samples = await stack.read(bursts, span);
  if (starts.every((start, i) => start === span.start + i * length)) return samples;
  const width = stack.planes * length;
  const windows = allocateFloats(bursts.length * starts.length * width);
  for (let burst = 0, to = 0; burst < bursts.length; burst++) {
    for (const start of starts) {
      const from = stack.planes * (burst * span.length + start - span.start);
      windows.set(samples.subarray(from, from + width), to);
      to += width;
    }
  }
  recycle(samples);
  return windows;
}
