export { Authenticator, type Decision, type Match } from './authenticator/authenticator.js';
export type { AuthenticatorOptions, Fingerprints } from './authenticator/options.js';
export { loadIndex } from './format/load-index.js';
export { LshIndex } from './lsh-index.js';
export { MOST_BITS, MOST_PROBES, MOST_TABLES, type LshOptions } from './options.js';
export { Pca } from './pca.js';
export { ExactIndex } from './search/exact-index.js';
export type { Neighbour, SearchOptions, SearchResult, VectorIndex } from './search/vector-index.js';
