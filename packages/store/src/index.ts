export { readArtifact, storeArtifactFile, streamArtifact } from './artifacts.js';
export {
  claimTask,
  commitResult,
  failTask,
  handBackTask,
  recordCrash,
  renewLease,
  rescueTasks,
  type ClaimedTask,
  type TaskResult,
} from './attempts.js';
export { describeDatabase, installationId, openDatabase, type Database, type DatabaseLocation } from './database.js';
export { addDataset, deleteDataset, findDataset, listDatasets } from './datasets.js';
export type { Study } from './generated/client.js';
export { keepStudyActive, LEASE_SECONDS, pauseStudy, queuedTasks, releaseTasks, type Delivery } from './reconcile.js';
export { artifactsOf, findRun, readResults, type RunResult, type StoredRun, type StudyResults } from './runs.js';
export {
  countTasks,
  deleteStudies,
  findRevisions,
  findStudy,
  finishedTaskKeys,
  listFailures,
  listStudies,
  studyLabel,
  type TaskCount,
} from './studies.js';
export { submitStudy, type Submission } from './submit.js';
export { announceWorker, hostSlowness, liveWorkers, retireWorker } from './workers.js';
