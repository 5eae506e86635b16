// A pass flips signs at random, mixes the values in eights with a Hadamard matrix, and shuffles them: eight i takes
// values i, i + width/8 and so on, and gives values 8i to 8i + 7. After log₈(width) passes every value depends on every
// input, as in the fast rotations of Andoni et al. (2015).
import type { Random } from '@radioprint/core';
import { Workspace } from '../simd/workspace.js';

const RADIX = 8;
const VALUE_BYTES = 8;
/** Of the memory that all rotations share: several times what the largest needs. */
const SHARED_VALUES = 1 << 20;

/** Rotations settle in it when first used. When it is full a new era starts, in which each must settle again. */
let shared: { workspace: Workspace; values: Float64Array; used: number; era: number } | undefined;

/** Random rotations of a vector, each one made from the one before. */
export class Rotations {
  /** Of every pass in turn, as ±1/√8, which makes it orthogonal. Each two eights are interleaved. */
  private readonly signs: Float64Array;
  private readonly passesEach: number;
  private era = -1;
  /** Where its values start in the shared memory: two vectors that the passes take turns at, the outputs, the signs. */
  private start = 0;
  private first: Float64Array = new Float64Array(0);
  private outputs: Float64Array = new Float64Array(0);

  /** `spreadingPasses` come ahead of the first rotation. */
  constructor(
    private readonly width: number,
    private readonly count: number,
    private readonly spreadingPasses: number,
    random: Random,
  ) {
    for (this.passesEach = 1; RADIX ** this.passesEach < width;) this.passesEach++;
    const signs = (this.signs = new Float64Array(count && width * (spreadingPasses + count * this.passesEach)));
    for (let i = 0; i < signs.length; i++) {
      signs[(i & ~15) + 2 * (i & 7) + ((i >> 3) & 1)] = (random.uint32() & 1 ? 1 : -1) / Math.sqrt(RADIX);
    }
  }

  /** Fill all of it just before `rotate`. */
  input(): Float64Array {
    if (this.era !== shared?.era) this.settle();
    return this.first;
  }

  /** The rotations, one after another. It is a view, which any use of any rotations may overwrite. */
  rotate(): Float64Array {
    const { mix } = shared!.workspace.kernels;
    const { count, passesEach } = this;
    const bytes = this.width * VALUE_BYTES;
    const start = this.start * VALUE_BYTES;
    const stride = bytes / RADIX;
    let signs = start + (2 + count) * bytes;
    for (let rotation = 0, from = start; rotation < count; rotation++) {
      for (let left = passesEach + (rotation === 0 ? this.spreadingPasses : 0); left > 0; left--, signs += bytes) {
        const to = start + (left === 1 ? 2 + rotation : +(from === start)) * bytes;
        mix(from, from + stride, stride, signs, to);
        from = to;
      }
    }
    return this.outputs;
  }

  private settle(): void {
    const { width, count, signs } = this;
    if (!shared) {
      const workspace = new Workspace();
      shared = { workspace, values: new Float64Array(workspace.reserve(SHARED_VALUES * VALUE_BYTES)), used: 0, era: 0 };
    }
    const signsAt = (2 + count) * width;
    if (shared.used + signsAt + signs.length > SHARED_VALUES) [shared.used, shared.era] = [0, shared.era + 1];
    [this.start, this.era] = [shared.used, shared.era];
    const own = shared.values.subarray(this.start, (shared.used += signsAt + signs.length));
    own.set(signs, signsAt);
    [this.first, this.outputs] = [own.subarray(0, width), own.subarray(2 * width, signsAt)];
  }
}
