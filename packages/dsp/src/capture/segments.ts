import { InputError } from '@radioprint/core';
import { countSamples } from '../iq.js';

/** Searches a stream. What it finds does not depend on how the stream is cut into chunks. */
export interface StreamSearch<Found> {
  /** Returns what has been completed since the last call, in order. It keeps no reference to `iq`. */
  push(iq: Float32Array): Found[];
  /** Ends the stream, and returns the rest. */
  finish(): Found[];
}

/** In samples. */
export interface SegmentLayout {
  readonly before: number;
  readonly length: number;
  readonly after: number;
}

export interface Segment {
  /** before + length + after samples, zero outside the stream. Valid only during the call. */
  readonly iq: Float32Array;
  /** The position in the stream of the first sample after `before`. */
  readonly start: number;
  /** How many samples from `start` on are this segment's to search: `length`, or fewer at the end of the stream. */
  readonly length: number;
  readonly isLast: boolean;
}

/** Regroups chunks of any size into fixed, overlapping segments, so that `search` never sees where a chunk ended. */
export function searchBySegments<Found>(
  { before, length, after }: SegmentLayout,
  search: (segment: Segment, found: Found[]) => void,
): StreamSearch<Found> {
  const buffer = new Float32Array(2 * (before + length + after));
  let filled = 2 * before;
  let start = 0;
  let finished = false;

  function advance(found: Found[]): void {
    search({ iq: buffer, start, length, isLast: false }, found);
    buffer.copyWithin(0, 2 * length);
    filled -= 2 * length;
    start += length;
  }

  return {
    push(iq) {
      if (finished)
        throw new InputError('This stream has finished. Create a new detector or decoder for more samples.');
      countSamples(iq.length);
      const found: Found[] = [];
      for (let taken = 0; taken < iq.length;) {
        const part = iq.subarray(taken, taken + buffer.length - filled);
        buffer.set(part, filled);
        filled += part.length;
        taken += part.length;
        if (filled === buffer.length) advance(found);
      }
      return found;
    },

    finish() {
      const found: Found[] = [];
      if (finished) return found;
      finished = true;
      buffer.fill(0, filled);
      while (filled / 2 - before > length) {
        advance(found);
        buffer.fill(0, filled);
      }
      search({ iq: buffer, start, length: filled / 2 - before, isLast: true }, found);
      return found;
    },
  };
}
