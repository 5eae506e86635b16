export type { Metric } from './common.js';
export type { DatasetEntry, Preview } from './datasets.js';
export type { Format, Selection } from './results.js';
export * from './routes.js';
export type { Impostors, Run, Scores } from './runs.js';
export type { Plan, StudyOutline, StudySource, StudyStatus } from './studies.js';
