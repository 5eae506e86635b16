export { adapt, type Adaptation, type Change, type Deployment } from './adapt.js';
export { decodeAuthenticator, encodeAuthenticator, encodeEmbeddings, encodeScores } from './artifacts.js';
export { authenticate, fitAuthenticator, namesTransmitters, type Authenticator } from './authenticator.js';
export { embedFromDataset, embedSplit, type SplitEmbeddings } from './embed.js';
export { evaluateChange } from './evaluate-change.js';
export { evaluateDetector, metricsOf, type Evaluation } from './evaluate.js';
export { runCell, type RunOutcome } from './run.js';
export { trainExtractor } from './train.js';
export * from './serving/index.js';
