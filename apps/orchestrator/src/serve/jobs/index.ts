// What a helper process can be asked. Each job takes the database and one input, and only `submit` writes.
export { comparison, comparisonText } from './comparison.js';
export { datasetSummary, preview } from './preview.js';
export { queryColumns } from './query.js';
export { embedding, impostors, scores } from './run.js';
export { plan, submit } from './submission.js';
export { cells, outline, runs, table, tableText } from './table.js';

export function ping(): void {}
