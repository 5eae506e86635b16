import { createMatrix, isUsable, Random, rowOf, unitVector, type Matrix } from '@radioprint/core';

/** A gate's fit grows with the cube of this, and happens while requests wait. */
const MOST_DIMENSIONS = 256;

export interface Fingerprinter {
  readonly dimensions: number;
  /** Nothing, for features that are all zeros or not finite. */
  of(features: Float32Array): Float32Array | undefined;
  ofRows(features: Matrix): Float32Array[];
}

/** A fingerprint is a unit vector. Longer features are first folded by a count sketch, which nearly keeps distances. */
export function fingerprinter(featureSize: number): Fingerprinter {
  const dimensions = Math.min(featureSize, MOST_DIMENSIONS);
  const random = new Random(['fingerprint']);
  const signs = Int8Array.from({ length: featureSize }, () => 2 * random.integer(2) - 1);
  const places = random.permutation(featureSize).map((place) => place % dimensions);
  function fold(features: Float32Array): Float32Array {
    const folded = new Float32Array(dimensions);
    for (let i = 0; i < featureSize; i++) folded[places[i]] += signs[i] * features[i];
    return folded;
  }
  function of(features: Float32Array): Float32Array | undefined {
    const vector = dimensions < featureSize ? fold(features) : features;
    return isUsable(vector) ? unitVector(vector) : undefined;
  }
  const ofRows = (features: Matrix) =>
    Array.from({ length: features.rows }, (_, row) => of(rowOf(features, row))).filter((row) => row !== undefined);
  return { dimensions, of, ofRows };
}

/** As a detector with one class takes them. */
export const asEmbeddings = (features: Matrix) => ({ features, logits: createMatrix(features.rows, 1) });
