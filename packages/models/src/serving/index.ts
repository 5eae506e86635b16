export { EMBEDDING_BATCH } from '../embed.js';
export { holdEmbedder, type Embedder } from './embedder.js';
export { exportModel, type Surroundings } from './export-model.js';
