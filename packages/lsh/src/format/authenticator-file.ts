// The sections after the header: a whole index file, and the PCA's axes (float32) if there is one.
import { InputError } from '@radioprint/core';
import type { AuthenticatorSettings } from '../authenticator/options.js';
import { checkWhole } from '../checks.js';
import { Pca } from '../pca.js';
import type { VectorIndex } from '../search/vector-index.js';
import { decodeFile, encodeFile } from './container.js';
import { loadIndex } from './load-index.js';

export interface Transmitter {
  readonly name: string;
  role: 'authorized' | 'revoked' | 'known-outlier';
  /** Before calibration. Absent if it has a single fingerprint or only copies of one, or needs no gate. */
  readonly gate?: number;
  /** Its fingerprints have `count` ids in a row. */
  readonly firstId: number;
  readonly count: number;
}

interface Header {
  readonly dimensions: number;
  readonly settings: AuthenticatorSettings;
  readonly transmitters: Transmitter[];
  readonly gateFactor: number;
}

interface StoredAuthenticator extends Header {
  readonly index: VectorIndex;
  readonly pca?: Pca;
}

export function encodeAuthenticator({ index, pca, ...header }: StoredAuthenticator): Uint8Array {
  return encodeFile('authenticator', header, pca ? [index.save(), pca.axes.data] : [index.save()]);
}

export function decodeAuthenticator<Result>(
  bytes: Uint8Array,
  restore: (stored: StoredAuthenticator) => Result,
): Result {
  return decodeFile('authenticator', bytes, (header: Header, [indexBytes, axes]) => {
    const { dimensions, transmitters } = header;
    const index = loadIndex(new Uint8Array(indexBytes));
    const pca = axes && new Pca({ data: new Float32Array(axes), rows: index.dimensions, cols: dimensions });
    for (const { count } of transmitters) checkWhole('A count of fingerprints', count, 1, index.size);
    if (transmitters.reduce((sum, { count }) => sum + count, 0) !== index.size) {
      throw new InputError('Its transmitters do not account for its fingerprints.');
    }
    return restore({ ...header, index, pca });
  });
}
