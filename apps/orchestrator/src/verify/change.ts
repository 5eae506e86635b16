import { openDataset } from '@radioprint/datasets';
import { hasArtifact, type Database, type StoredRun } from '@radioprint/store';
import { cacheStored } from '../dataset-cache.js';
import type { TestScores } from '../plot/stored-run.js';

type Test = (row: number) => boolean;

/** The scores label a revoked transmitter's bursts as unknown, so only the dataset tells them from the rest. */
async function revokedRows(db: Database, { evaluation }: StoredRun, bursts: Int32Array): Promise<Test | undefined> {
  const revoked = new Set(evaluation.runs[0].split.revoked);
  if (revoked.size === 0) return () => false;
  if (!(await hasArtifact(db, evaluation.datasetHash))) return undefined;
  const dataset = openDataset((await cacheStored(db, evaluation.datasetHash)).path);
  dataset.close();
  const { values, codes } = dataset.transmitters;
  return (row) => revoked.has(values[codes[bursts[row]]]);
}

/** The metrics of a changed set that follow from the decisions after the change, counted afresh. */
export async function changeMetrics(db: Database, run: StoredRun, { bursts, truth, labels }: TestScores) {
  const { authorized, added } = run.evaluation.runs[0].split;
  const classes = authorized.length;
  const isAccepted: Test = (row) => labels[row] < classes;
  const isRejected: Test = (row) => !isAccepted(row);
  const isOutlier: Test = (row) => truth[row] === classes;
  function share(counts: Test, among: Test) {
    const rows = [...truth.keys().filter(among)];
    return rows.length > 0 ? rows.filter(counts).length / rows.length : null;
  }

  const [genuine, outlierRecall] = [share(isAccepted, (row) => !isOutlier(row)), share(isRejected, isOutlier)];
  const isRevoked = await revokedRows(db, run, bursts);
  const values = {
    accuracy: genuine === null || outlierRecall === null ? null : (genuine + outlierRecall) / 2,
    outlierPrecision: share(isOutlier, isRejected),
    outlierRecall,
    // The added transmitters have the last labels.
    addedAcceptRate: share(isAccepted, (row) => !isOutlier(row) && truth[row] >= classes - added.length),
    ...(isRevoked && { revokedAcceptRate: share(isAccepted, isRevoked) }),
  };
  return Object.fromEntries(Object.entries(values).map(([name, value]) => [name, { value }]));
}
