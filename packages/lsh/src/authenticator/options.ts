import { InputError, type Matrix } from '@radioprint/core';
import { checkNoOthers, checkWhole } from '../checks.js';
import type { LshOptions } from '../options.js';

/** By the transmitter's name, one row each. */
export type Fingerprints = Readonly<Record<string, Matrix>>;

export interface AuthenticatorOptions {
  /** By default, hashing that follows the size of the data. */
  readonly index?: LshOptions | 'exact';
  /** The smaller database: the most fingerprints that a transmitter keeps, drawn at random. By default all. */
  readonly references?: number;
  /** The reduced variant: PCA to this many dimensions, fitted once on the first fingerprints. */
  readonly dimensions?: number;
  /** By default fingerprints are scaled to unit length. */
  readonly vectors?: 'unit' | 'raw';
  /** Whether a fingerprint is rejected for being far from its nearest neighbour. Only known outliers allow `false`. */
  readonly gate?: boolean;
  /** Of the references, the PCA and, unless it has its own, the index. By default 0. */
  readonly seed?: number;
}

/** What an authenticator needs of its options once it has been made. */
export type AuthenticatorSettings = Pick<AuthenticatorOptions, 'references'> &
  Required<Pick<AuthenticatorOptions, 'vectors' | 'gate' | 'seed'>>;

export function authenticatorSettingsOf(
  options: Omit<AuthenticatorOptions, 'index' | 'dimensions'>,
): AuthenticatorSettings {
  const { references, vectors = 'unit', gate = true, seed = 0, ...others } = options;
  checkNoOthers(others, 'index, references, dimensions, vectors, gate or seed');
  if (references !== undefined) checkWhole('references', references, 1, Infinity);
  if (vectors !== 'unit' && vectors !== 'raw') throw new InputError(`vectors is ${String(vectors)}. Use unit or raw.`);
  if (typeof gate !== 'boolean') throw new InputError(`gate is ${String(gate)}. Use true or false.`);
  checkWhole('seed', seed, 0, Number.MAX_SAFE_INTEGER);
  return { references, vectors, gate, seed };
}
