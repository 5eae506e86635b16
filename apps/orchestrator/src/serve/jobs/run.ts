import type { Answer, Impostors, Scores } from '@radioprint/api';
import { findRun, type Database, type StoredRun } from '@radioprint/store';
import { namesNone, testScores, type TestScores } from '../../plot/stored-run.js';
import { mapFeatures } from '../../plot/tsne-figure.js';
import { countImpostors } from './impostors.js';
import { memory } from './memory.js';
import { withDataset } from './preview.js';
import { describeScores } from './scores.js';

const MAP_POINTS = 1000;

// Each job takes the key of an evaluation that succeeded, whose result never changes.
const recentScores = memory<TestScores>(8);
const recentMaps = memory<Answer<'/runs/:run/embedding'>>(100);

const scoresOf = (db: Database, run: StoredRun) => recentScores(run.evaluation.key, () => testScores(db, run));
const authorizedIn = (run: StoredRun) => run.evaluation.runs[0].split.authorized;

export async function scores(db: Database, key: string): Promise<Scores> {
  const run = await findRun(db, key);
  return describeScores(await scoresOf(db, run), authorizedIn(run).length, !namesNone(run));
}

export async function impostors(db: Database, key: string): Promise<Impostors> {
  const run = await findRun(db, key);
  const scored = await scoresOf(db, run);
  return withDataset(db, run.evaluation.datasetHash, ({ transmitters }) =>
    countImpostors(scored, transmitters, authorizedIn(run), !namesNone(run)),
  );
}

export function embedding(db: Database, key: string) {
  return recentMaps(key, async () => {
    const run = await findRun(db, key);
    const { rows, truth, points } = await mapFeatures(db, run, MAP_POINTS);
    const sampled = (labels: Int32Array) => Array.from(rows, (row) => labels[row]);
    return {
      points: Array.from(points.data, (value) => (Number.isFinite(value) ? Number(value.toFixed(2)) : 0)),
      truth: sampled(truth),
      decisions: namesNone(run) ? null : sampled((await scoresOf(db, run)).labels),
    };
  });
}
