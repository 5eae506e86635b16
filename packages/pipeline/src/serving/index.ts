export { exportExtractor } from './export-extractor.js';
export { decodeTrainedRun, type TrainedRun } from './trained-run.js';
