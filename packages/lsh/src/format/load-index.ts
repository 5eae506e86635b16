import { LshIndex } from '../lsh-index.js';
import { ExactIndex } from '../search/exact-index.js';
import { decodeIndex } from './index-file.js';

/** Opens what an index's `save` gave. The result answers every query as the original did. */
export function loadIndex(bytes: Uint8Array): ExactIndex | LshIndex {
  return decodeIndex(bytes, ({ dimensions, vectors, hashing }) =>
    hashing ? LshIndex.restore(dimensions, vectors, hashing) : ExactIndex.restore(dimensions, vectors),
  );
}
