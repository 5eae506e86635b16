import {
  embeddingChart,
  MAX_TSNE_POINTS,
  tsne,
  valueLabel,
  type LabelledPoints,
  type Missing,
} from '@radioprint/charts';
import { InputError, Random } from '@radioprint/core';
import type { Database, StoredRun } from '@radioprint/store';
import { captionOf, requireResults, type Figure, type FigureRequest } from './figure.js';
import {
  byNetwork,
  checkCount,
  labelAmong,
  missingRun,
  namelessRun,
  namesNone,
  runsInRepeat,
  specOf,
  testScores,
  withNetwork,
  type Run,
} from './stored-run.js';

const DEFAULT_POINTS = 2000;
const LEAST_POINTS = 10;
const MOST_NETWORKS = 6;
const MOST_RUNS = 36;
const MOST_COLUMNS = 4;

/** Up to `count` rows in random order, shared evenly among the labels: most test bursts are often unknown. */
export function balancedSample(labels: Int32Array, count: number, random: Random): Int32Array {
  const taken = new Map<number, number>();
  const turns = Array.from(random.permutation(labels.length), (row) => {
    const turn = taken.get(labels[row]) ?? 0;
    taken.set(labels[row], turn + 1);
    return { row, turn };
  });
  const chosen = turns.sort((a, b) => a.turn - b.turn).slice(0, count);
  return random.shuffle(Int32Array.from(chosen, ({ row }) => row));
}

/** A t-SNE map of `count` test bursts. `rows` says which of the test they are, and `truth` labels the whole test. */
export function mapFeatures(db: Database, run: StoredRun, count: number) {
  const { recipe, repeat } = specOf(run);
  const random = new Random([recipe.seed, repeat, 'tsne']);
  return withNetwork(db, run, async (trained) => {
    const { bursts, labels } = trained.split.test;
    const rows = balancedSample(labels, count, random.derive('sample'));
    const { features } = await trained.embed(rows.map((row) => bursts[row]));
    return { rows, truth: labels, points: tsne(features, random.derive('map')) };
  });
}

/** One map of a network's features, coloured by truth and then by each detector's decisions. */
async function viewsOf({ db, report }: FigureRequest, runs: Run[], network: string, count: number) {
  const titled = (colouring: string) => (network ? `${colouring} (${network})` : colouring);
  const detectorOf = labelAmong(runs, report.axes);
  const titleOf = (run: Run) => titled(detectorOf(run) || valueLabel('detector.kind', specOf(run).detector.kind));
  const finished = runs.find((run) => run.status === 'succeeded');
  if (!finished) return [missingRun(titled('Truth'), runs[0]), ...runs.map((run) => missingRun(titleOf(run), run))];

  const { rows, truth, points } = await mapFeatures(db, finished, count);
  const view = (title: string, labels: Int32Array) => ({
    title,
    authorized: finished.authorized,
    points,
    labels: rows.map((row) => labels[row]),
  });
  const views: (LabelledPoints | Missing)[] = [view(titled('Truth'), truth)];
  for (const run of runs) {
    const title = titleOf(run);
    if (run.status !== 'succeeded') views.push(missingRun(title, run));
    else views.push(namesNone(run) ? namelessRun(title) : view(title, (await testScores(db, run)).labels));
  }
  return views;
}

export const tsneFigure: Figure = {
  takes: ['repeat', 'points'],
  async draw(request) {
    const { points = DEFAULT_POINTS } = request.options;
    if (points < LEAST_POINTS || points > MAX_TSNE_POINTS)
      throw new InputError(`--points is ${points}. Give ${LEAST_POINTS} to ${MAX_TSNE_POINTS}.`);
    const runs = await runsInRepeat(request, MOST_RUNS);
    requireResults(runs);
    const networks = byNetwork(runs);
    const firsts = networks.map(([run]) => run);
    checkCount(firsts, MOST_NETWORKS, 'trainings');
    const networkOf = labelAmong(firsts, request.report.axes);

    const views = [];
    for (const shared of networks) views.push(...(await viewsOf(request, shared, networkOf(shared[0]), points)));
    const explanation =
      `t-SNE (cosine metric) of up to ${points} test bursts, drawn evenly from each label, in repeat ` +
      `${runs[0].repeat}. Colours give the truth, then each detector's decision.`;
    return embeddingChart(captionOf(request, explanation, runs), views, Math.min(MOST_COLUMNS, networks[0].length + 1));
  },
};
