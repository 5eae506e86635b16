/** Consecutive bursts, laid end to end in `samples`, with one transmitter and one value of each column per burst. */
export interface BurstBatch {
  samples: Float32Array;
  transmitters: string[];
  columns: Record<string, string[]>;
  /** The file that the bursts came from, for messages. It is not stored. */
  origin?: string;
  /** Call it when done with `samples`, and a later batch may use their memory, which is faster. */
  release?(): void;
}

export interface BurstSource {
  /** Of one burst, channels last: [samples, 2] or [32, 32, 3]. */
  shape: readonly number[];
  batches(): Iterable<BurstBatch> | AsyncIterable<BurstBatch>;
  /** How the files were read and what was left out, for the user. Complete once the batches have been read. */
  notes?: string[];
}

/** Bursts with the same value in this column share samples or a parent, so a split must keep them on one side. */
export const GROUP_COLUMN = 'burst';

/** Names of columns that say under what conditions a burst was recorded, and that people split by. */
export const CONDITION_NAME = /^(day|date|receiver|rx|location|position|session|distance)$/i;

export const product = (sizes: readonly number[]) => sizes.reduce((total, size) => total * size, 1);

export const formatShape = (shape: readonly number[]) => `(${shape.join(', ')})`;

/** Column names are users' text, so the record has no prototype for `__proto__` or `constructor` to meet. */
export function namedRecord<Value>(entries: Iterable<readonly [string, Value]>): Record<string, Value> {
  const record = Object.create(null) as Record<string, Value>;
  for (const [name, value] of entries) record[name] = value;
  return record;
}

export function mapRecord<From, To>(record: Record<string, From>, map: (value: From) => To): Record<string, To> {
  return namedRecord(Object.entries(record).map(([name, value]) => [name, map(value)]));
}
