// Random hyperplanes as the rows of fast random rotations. So a plane costs a few additions, where a stored normal would
// cost `width` products.
import type { Random } from '@radioprint/core';
import { subtract } from '../search/distance.js';
import { Rotations } from './rotations.js';

/** Vectors are padded to whole blocks. Rotations of fewer dimensions are too few to pass for random. */
const BLOCK = 32;
/** Ahead of the first rotation. With fewer, sparse vectors do not collide as often as theory says. */
const SPREADING_PASSES = 3;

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
  private readonly rotations: Rotations;

  constructor(
    dimensions: number,
    readonly tables: number,
    readonly bits: number,
    random: Random,
    spreadingPasses = SPREADING_PASSES,
  ) {
    this.width = BLOCK * Math.ceil(dimensions / BLOCK);
    this.margins = new Float64Array(tables * bits);
    this.codes = new Int32Array(tables);
    this.rotations = new Rotations(this.width, Math.ceil((tables * bits) / this.width), spreadingPasses, random);
  }

  /** Projects the vector that starts at `data[start]`, with the planes meeting at `centre`. */
  project(data: Float32Array, start: number, centre: Float32Array): void {
    const { rotations, margins, codes, bits } = this;
    const centred = rotations.input();
    this.length = Math.sqrt(subtract(data, start, centre, centred));
    for (let i = centre.length; i < centred.length; i++) centred[i] = 0;
    const rotated = rotations.rotate();
    for (let table = 0, at = 0; table < codes.length; table++) {
      let code = 0;
      for (let bit = 0; bit < bits; bit++, at++) code |= +((margins[at] = rotated[at]) > 0) << bit;
      codes[table] = code;
    }
  }
}
