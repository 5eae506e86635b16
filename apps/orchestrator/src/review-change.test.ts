// The reviewers' tools on runs whose authorized set changes, and on Disc, which names no transmitter.
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { findRun, findStudy, openDatabase } from '@radioprint/store';
import Papa from 'papaparse';
import { queryRuns } from './query/index.js';
import { compareStudy } from './report/index.js';
import { commandLine } from './testing/cli.js';
import { verifyRun } from './verify/index.js';

const STUDY = {
  name: 'change',
  dataset: { simulate: 'wifi', transmitters: 8, bursts: 40, samples: 48, snrDb: 35 },
  input: { normalize: 'unit-power' },
  split: { authorized: 3, knownOutliers: 2, added: 1, revoked: 1 },
  network: { kind: 'residual', layout: 'channels' },
  training: { epochs: 4, batch: 32, learningRate: 0.003 },
  loss: 'disc',
  variants: { disc: { detector: 'head' }, knn: { detector: 'knn', adaptation: 'head' } },
  repeats: 1,
};
const FROM_SCORES = ['accuracy', 'outlierPrecision', 'outlierRecall', 'addedAcceptRate'];

// Before the folders are removed.
afterAll(() => Promise.all([authors, reviewers].map((db) => db.close())));
const [author, reviewer] = [commandLine(), commandLine()];
let runs, authors, reviewers;

beforeAll(async () => {
  [authors, reviewers] = await Promise.all([author, reviewer].map(({ home }) => openDatabase({ home })));
  await author.ok('run', author.write('change.json', STUDY), '--slots', '1');
  ({ runs } = await author.json('report', 'change', '--runs'));
  await author.ok('study', 'export', 'change');
  await reviewer.ok('study', 'import', join(author.folder, 'change.study.gz'));
}, 240_000);

test('report and show say who was added and revoked, and how the run adapted', async () => {
  const [{ id, added, revoked }] = runs;
  expect([added.length, revoked.length]).toEqual([1, 1]);
  const { stdout, stderr } = await reviewer.ok('report', 'change', '--runs', '--format', 'csv');
  expect(Papa.parse(stdout, { header: true }).data[0]).toMatchObject({
    added: JSON.stringify(added),
    revoked: JSON.stringify(revoked),
  });
  expect(stderr).toContain('imported');
  expect((await author.ok('show', id)).stdout).toMatch(
    new RegExp(`adaptation +"incremental".*added +${added}\nrevoked +${revoked}\nknownOutliers +\\S+, \\S+\n`, 's'),
  );
});

test('a query has the changes, and the default way to adapt', async () => {
  const rowsOf = async (...where) => {
    const bytes = queryRuns(authors, { format: 'jsonl', where, fields: 'run,addedNames,revokedNames' });
    return `${Buffer.concat(await Array.fromAsync(bytes))}`.split('\n').filter(Boolean).map(JSON.parse);
  };
  const [{ id, added, revoked }] = runs;
  expect(await rowsOf('adaptation=incremental')).toEqual([{ run: id, addedNames: added, revokedNames: revoked }]);
  expect([await rowsOf('augment='), await rowsOf('addedNames=')].map((rows) => rows.length)).toEqual([2, 0]);
});

test('a comparison says which side was imported', async () => {
  const { notes } = await compareStudy(reviewers, await findStudy(reviewers, 'change'), { baseline: ['disc'] });
  expect(notes.join()).toContain('change@1 was imported');
});

test('the metrics of the change follow from the scores, and that of the revoked with the dataset', async () => {
  const verified = await author.json('verify', '--study', 'change');
  const checked = expect.arrayContaining([...FROM_SCORES, 'revokedAcceptRate']);
  expect(verified.runs).toMatchObject(Array(2).fill({ verified: true, checked }));
  expect(await verifyRun(reviewers, await findRun(reviewers, runs[0].id), {})).toMatchObject({
    verified: true,
    checked: expect.arrayContaining(FROM_SCORES),
    unchecked: expect.arrayContaining(['revokedAcceptRate', 'accuracyBefore']),
  });
});

test('verify finds a false accuracy, and a false account of the split', async () => {
  const run = await findRun(reviewers, runs[0].id);
  run.evaluation.metrics.find(({ name }) => name === 'accuracy').value += 0.01;
  Object.assign(run.evaluation.runs[0].cell.settings.split, { added: 5, by: 'day' });
  const { differences } = await verifyRun(reviewers, run, {});
  expect(differences.map(({ what }) => what)).toEqual(['setting split.added', 'setting split.by', 'accuracy']);
});

test('a changed run follows from its seed', async () => {
  const [again] = (await reviewer.json('verify', runs[0].id, '--retrain')).runs;
  expect(again).toMatchObject({
    verified: true,
    checked: expect.arrayContaining(['accuracyBefore', 'adapted weights']),
  });
});
