import { InputError } from '@radioprint/core';

const MIB = 2 ** 20;

export const MAX_BURST_SAMPLES = 2 ** 20;
export const MAX_BURSTS = 20_000_000;
export const MAX_AXES = 32;
export const MAX_NESTING = 32;
export const MAX_VARIABLES = 200_000;
/** For what is parsed whole: SigMF metadata, manifests, a ZIP directory, an array of labels. */
export const MAX_METADATA_BYTES = 256 * MIB;

/** Float32 values handled at a time: small enough to stay in the processor's cache between steps. */
export const BATCH_VALUES = 2 ** 18;

/** Noisy samples shrink less than tenfold, while deflated zeros shrink a thousandfold. */
export const maxExpandedBytes = (fileBytes: number) => 256 * MIB + 100 * fileBytes;

export function checkExpansion(expandedBytes: number, fileBytes: number): void {
  if (expandedBytes <= maxExpandedBytes(fileBytes)) return;
  throw new InputError(
    `It would expand from ${fileBytes} to ${expandedBytes} bytes or more, past the limit of 256 MiB plus 100 times ` +
      'its size. If it really holds samples, save it without compression.',
  );
}
