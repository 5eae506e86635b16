export { decodeAuthenticator, encodeAuthenticator, encodeEmbeddings, encodeScores } from './artifacts.js';
export { authenticate, fitAuthenticator, type Authenticator } from './authenticator.js';
export { embedFromDataset, embedSplit, type SplitEmbeddings } from './embed.js';
export { evaluateDetector, type Evaluation } from './evaluate.js';
export { runCell, type RunOutcome } from './run.js';
export { trainExtractor } from './train.js';
export * from './serving/index.js';
