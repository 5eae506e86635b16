import { InputError } from '@radioprint/core';

const MIB = 2 ** 20;

export const MAX_BURST_SAMPLES = 2 ** 20;
export const MAX_BURSTS = 20_000_000;
export const MAX_DATASET_BYTES = 2 ** 38;
export const MAX_FILES = 1_000_000;
export const MAX_AXES = 32;
const MAX_NESTING = 32;
export const MAX_VARIABLES = 500_000;
/** For what is parsed whole: SigMF metadata, manifests, a ZIP directory, an array of labels. */
export const MAX_METADATA_BYTES = 256 * MIB;

/** Float32 values handled at a time: small enough to stay in the processor's cache between steps. */
export const BATCH_VALUES = 2 ** 18;
/** The most that is read at a time from a layout in which small reads are slow. */
export const SLAB_VALUES = 2 ** 24;

/** Noisy samples shrink less than tenfold, while deflated zeros shrink a thousandfold. */
const maxExpandedBytes = (fileBytes: number) => 256 * MIB + 100 * fileBytes;

export function checkExpansion(expandedBytes: number, fileBytes: number): void {
  if (expandedBytes <= maxExpandedBytes(fileBytes)) return;
  throw new InputError(
    `It would expand from ${fileBytes} to ${expandedBytes} bytes or more, past the limit of 256 MiB plus 100 times ` +
      'its size. If it really holds samples, save it without compression.',
  );
}

export function checkLabelSize(name: string, items: number, bytes = 0): void {
  if (items <= MAX_BURSTS && bytes <= MAX_METADATA_BYTES) return;
  throw new InputError(`"${name}" is too large to read as labels: the limits are ${MAX_BURSTS} values and 256 MiB.`);
}

/** Counts the nodes of a tree of containers, which references can make circular or exponentially large. */
export class TreeBudget {
  private nodes = 0;
  private items = 0;

  visit(depth: number): void {
    if (depth > MAX_NESTING) throw new InputError(`Its containers nest over ${MAX_NESTING} deep. Save flat arrays.`);
    if (++this.nodes > MAX_VARIABLES) {
      throw new InputError(`It holds over ${MAX_VARIABLES} separate objects. Stack the bursts into one array.`);
    }
  }

  /** For plain values, which cost a glance each. */
  scan(items: number): void {
    this.items += items;
    if (this.items > 5 * MAX_BURSTS) throw new InputError('Its lists are too long to read. Save them as NumPy arrays.');
  }
}
