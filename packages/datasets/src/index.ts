export { GROUP_COLUMN, type BurstBatch, type BurstSource } from './bursts.js';
export { openRecordings } from './import/recordings.js';
export { inspectDataset, type DatasetSummary } from './inspect.js';
export { importOptionsSchema, type ImportOptions } from './options.js';
export type { Column } from './stored/layout.js';
export { openDataset, type Dataset, type DatasetIndex } from './stored/open.js';
export { writeDataset } from './stored/write.js';
