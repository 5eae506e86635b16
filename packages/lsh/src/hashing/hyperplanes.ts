// Random hyperplanes as the rows of random rotations. A pass flips signs at random, mixes the values in eights with a
// Hadamard matrix, and shuffles them. After log₈(width) passes every value depends on every input, as in the fast
// rotations of Andoni et al. (2015). So a plane costs a few additions, where a stored normal would cost `width` products.
import type { Random } from '@radioprint/core';

/** Vectors are padded to whole blocks. Rotations of fewer dimensions are too few to pass for random. */
const BLOCK = 32;
const RADIX = 8;
/** Ahead of the first rotation. With fewer, sparse vectors do not collide as often as theory says. */
const SPREADING_PASSES = 3;

/** One pass. It is orthogonal, given signs of ±1/√8. */
function mix(from: Float64Array, signs: Float64Array, to: Float64Array): void {
  const stride = from.length >> 3;
  for (let i = 0, at = 0; i < stride; i++, at += RADIX) {
    const x0 = from[i] * signs[at];
    const x1 = from[i + stride] * signs[at + 1];
    const x2 = from[i + 2 * stride] * signs[at + 2];
    const x3 = from[i + 3 * stride] * signs[at + 3];
    const x4 = from[i + 4 * stride] * signs[at + 4];
    const x5 = from[i + 5 * stride] * signs[at + 5];
    const x6 = from[i + 6 * stride] * signs[at + 6];
    const x7 = from[i + 7 * stride] * signs[at + 7];
    const low0 = x0 + x1 + (x2 + x3);
    const low1 = x0 - x1 + (x2 - x3);
    const low2 = x0 + x1 - (x2 + x3);
    const low3 = x0 - x1 - (x2 - x3);
    const high0 = x4 + x5 + (x6 + x7);
    const high1 = x4 - x5 + (x6 - x7);
    const high2 = x4 + x5 - (x6 + x7);
    const high3 = x4 - x5 - (x6 - x7);
    to[at] = low0 + high0;
    to[at + 1] = low1 + high1;
    to[at + 2] = low2 + high2;
    to[at + 3] = low3 + high3;
    to[at + 4] = low0 - high0;
    to[at + 5] = low1 - high1;
    to[at + 6] = low2 - high2;
    to[at + 7] = low3 - high3;
  }
}

interface Pass {
  readonly signs: Float64Array;
  readonly output: Float64Array;
}

/** `tables` × `bits` planes. The fields describe the vector that was last projected. */
export class Hyperplanes {
  /** The dimensions, padded to whole blocks. */
  readonly width: number;
  /** Signed distances to the planes, those of table t from t × `bits`. */
  readonly margins: Float64Array;
  /** By table. Bit j is set on the positive side of the table's plane j. */
  readonly codes: Int32Array;
  /** The distance from the centre. */
  length = 0;
  private readonly centred: Float64Array;
  private readonly passes: Pass[] = [];

  constructor(
    dimensions: number,
    readonly tables: number,
    readonly bits: number,
    random: Random,
    spreadingPasses = SPREADING_PASSES,
  ) {
    const width = (this.width = BLOCK * Math.ceil(dimensions / BLOCK));
    const rotations = Math.ceil((tables * bits) / width);
    this.margins = new Float64Array(rotations * width);
    this.codes = new Int32Array(tables);
    this.centred = new Float64Array(width);

    const scratch = [new Float64Array(width), new Float64Array(width)];
    const addPass = (output: Float64Array = scratch[this.passes.length % 2]) =>
      this.passes.push({ signs: output.map(() => (random.uint32() & 1 ? 1 : -1) / Math.sqrt(RADIX)), output });
    for (let pass = 0; pass < spreadingPasses && rotations > 0; pass++) addPass();
    for (let start = 0; start < this.margins.length; start += width) {
      for (let reached = RADIX; reached < width; reached *= RADIX) addPass();
      addPass(this.margins.subarray(start, start + width));
    }
  }

  /** Projects the vector that starts at `data[start]`, with the planes meeting at `centre`. */
  project(data: Float32Array, start: number, centre: Float32Array): void {
    const { centred, margins, codes, bits } = this;
    let energy = 0;
    for (let i = 0; i < centre.length; i++) {
      const value = (centred[i] = data[start + i] - centre[i]);
      energy += value * value;
    }
    this.length = Math.sqrt(energy);

    let input = centred;
    for (const { signs, output } of this.passes) {
      mix(input, signs, output);
      input = output;
    }
    for (let table = 0, at = 0; table < codes.length; table++) {
      let code = 0;
      for (let bit = 0; bit < bits; bit++, at++) code |= +(margins[at] > 0) << bit;
      codes[table] = code;
    }
  }
}
