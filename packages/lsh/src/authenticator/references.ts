import { createMatrix, InputError, isUsable, Random, rowOf, unitVector, type Matrix } from '@radioprint/core';
import { MOST_KEPT, sampleRows, withRoom } from '../arrays.js';
import { checkMatrix } from '../checks.js';
import type { Pca } from '../pca.js';
import type { AuthenticatorSettings, Fingerprints } from './options.js';

/** `what` names the argument. Any other kind of collection would pass for an empty one. */
export function entriesOf(what: string, fingerprints: Fingerprints): [string, Matrix][] {
  if (Object.prototype.toString.call(fingerprints) === '[object Object]') return Object.entries(fingerprints);
  throw new InputError(`${what} must be a plain object, with a matrix for each name.`);
}

/** A fingerprint as the index holds it. */
export function prepare(fingerprint: Float32Array, { vectors }: AuthenticatorSettings, pca?: Pca): Float32Array {
  const scaled = vectors === 'unit' ? unitVector(fingerprint) : fingerprint;
  if (!pca) return scaled;
  const reduced = pca.reduce(scaled);
  if (isUsable(reduced)) return reduced;
  throw new InputError('A fingerprint lies wholly outside the axes that the PCA keeps, or is too large to reduce.');
}

let lent = new Float32Array(0);

/** A matrix that lasts until the next call. Fresh memory costs as much as filling it. */
export function borrowMatrix(rows: number, cols: number): Matrix {
  if (rows * cols > MOST_KEPT) return createMatrix(rows, cols);
  lent = withRoom(lent, rows * cols);
  return { data: lent.subarray(0, rows * cols), rows, cols };
}

/** The fingerprints that a transmitter keeps, checked and prepared. */
export function referencesOf(
  name: string,
  fingerprints: Matrix,
  dimensions: number,
  settings: AuthenticatorSettings,
  pca?: Pca,
  create = createMatrix,
): Matrix {
  if (typeof name !== 'string' || name === '') throw new InputError('A transmitter needs a name.');
  checkMatrix(`fingerprints of "${name}"`, fingerprints, dimensions);
  if (fingerprints.rows === 0) throw new InputError(`"${name}" has no fingerprints.`);
  const random = new Random([settings.seed, 'references', name]);
  const kept = sampleRows(fingerprints.rows, settings.references ?? Infinity, random);
  const cols = pca?.axes.rows ?? dimensions;
  const references = create(kept.length, cols);
  kept.forEach((from, to) => references.data.set(prepare(rowOf(fingerprints, from), settings, pca), to * cols));
  return references;
}
