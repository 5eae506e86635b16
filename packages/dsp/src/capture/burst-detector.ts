import { InputError } from '@radioprint/core';
import { z } from 'zod';
import { powerFromDb, type Complex } from '../iq.js';
import { parseSettings } from '../settings.js';
import { blockPower, estimateNoiseFloor, isBurstOver, measureBlocks, type NoiseFloor } from './noise-floor.js';
import { searchBySegments, type Segment, type StreamSearch } from './segments.js';

const burstDetectorSchema = z.strictObject({
  thresholdDb: z.number().min(1).max(200).default(10).describe('How far above the noise floor a burst must rise.'),
  window: z.int().min(4).max(65_536).default(32).describe('Samples over which power is averaged.'),
  minGap: z.int().min(0).default(128).describe('A pause of fewer samples than this does not end a burst.'),
  minLength: z.int().min(1).default(32).describe('A burst of fewer samples than this is dropped.'),
  floorSpan: z
    .int()
    .min(256)
    .max(2 ** 26)
    .default(2 ** 20)
    .describe('Samples held back to measure the noise floor. It should exceed the longest burst.'),
});
export type BurstDetectorOptions = z.input<typeof burstDetectorSchema>;

/** In samples from the start of the stream. */
export interface DetectedBurst {
  readonly start: number;
  readonly length: number;
}

/** A burst also ends 20 dB below its peak, since receivers take a while to settle back to their floor. */
const END_BELOW_PEAK = 100;

/**
 * The sample from `from` to `to` at which power steps over `level`, upwards (`sign` 1) or downwards (−1). It is the
 * extreme of the running sum of power − level, which a few stray samples do not move.
 */
function findEdge(iq: Float32Array, from: number, to: number, offset: Complex, level: number, sign: 1 | -1): number {
  let edge = from;
  // Restarting the sum at each new extreme keeps a tiny level from being lost in rounding.
  for (let n = from, sum = 0; n < to; n++) {
    sum += sign * ((iq[2 * n] - offset.re) ** 2 + (iq[2 * n + 1] - offset.im) ** 2 - level);
    if (sum < 0) [edge, sum] = [n + 1, 0];
  }
  return edge;
}

/**
 * An energy detector for streams of any length, in fixed memory. It measures the noise floor and the DC offset itself,
 * so the scale of the samples does not matter. Bursts are reported up to `floorSpan` samples late.
 */
export function createBurstDetector(options: BurstDetectorOptions = {}): StreamSearch<DetectedBurst> {
  const settings = parseSettings(burstDetectorSchema, options, 'burst detector');
  const { window, minGap, minLength } = settings;
  const startRatio = powerFromDb(settings.thresholdDb);
  const endRatio = Math.sqrt(startRatio);

  let previousFloor: NoiseFloor | undefined;
  /** `end` is unset while the signal is up. */
  let burst: { start: number; end?: number; peak: number } | undefined;
  /** The least power since the last burst, so that its fading tail does not count as another. */
  let lull = 0;

  function close(end: number, found: DetectedBurst[]): void {
    if (burst && end - burst.start >= minLength) found.push({ start: burst.start, length: end - burst.start });
    burst = undefined;
  }

  function scan({ iq, start, length }: Segment, found: DetectedBurst[]): void {
    const body = iq.subarray(2 * window, 2 * (window + length));
    const blocks = measureBlocks(body, window);
    if (!blocks.variance.every(Number.isFinite)) {
      const sample = start + Math.floor(body.findIndex((value) => !Number.isFinite(value)) / 2);
      throw new InputError(`Sample ${sample} is NaN or infinite. Check the capture's datatype and byte order.`);
    }
    const ownFloor = estimateNoiseFloor(body, blocks, startRatio);
    const floor = previousFloor && isBurstOver(ownFloor, previousFloor, endRatio) ? previousFloor : ownFloor;
    previousFloor = ownFloor;

    /** An edge lies in the block that first shows it, or in the one before. */
    const edgeAt = (block: number, level: number, sign: 1 | -1) => {
      const from = Math.max(block * window, window - start);
      const to = Math.min(block + 2, 1 + length / window) * window;
      return start - window + findEdge(iq, from, Math.round(to), floor.offset, level, sign);
    };

    for (let block = 0; block < blocks.variance.length; block++) {
      const power = blockPower(blocks, block, floor.offset);
      const quiet = Math.max(floor.power, lull);
      const holdLevel = Math.max(endRatio * floor.power, (burst?.peak ?? 0) / END_BELOW_PEAK);
      if (burst && burst.end === undefined) {
        burst.peak = Math.max(burst.peak, power);
        if (power <= holdLevel) [burst.end, lull] = [edgeAt(block, holdLevel, -1), power];
        continue;
      }
      if (burst?.end !== undefined) {
        const resumes = power > holdLevel;
        const gapEnd = resumes ? edgeAt(block, holdLevel, 1) : start + block * window;
        if (gapEnd - burst.end >= minGap) close(burst.end, found);
        else if (resumes) burst.end = undefined;
      }
      if (!burst && power > startRatio * quiet) burst = { start: edgeAt(block, endRatio * quiet, 1), peak: power };
      lull = Math.min(lull, power);
    }
  }

  const layout = { before: window, length: Math.ceil(settings.floorSpan / window) * window, after: 0 };
  return searchBySegments<DetectedBurst>(layout, (segment, found) => {
    if (segment.length > 0) scan(segment, found);
    if (segment.isLast) close(burst?.end ?? segment.start + segment.length, found);
  });
}
