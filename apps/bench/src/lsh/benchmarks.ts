import { join } from 'node:path';
import { rowOf, type Matrix } from '@radioprint/core';
import { ExactIndex, LshIndex, type VectorIndex } from '@radioprint/lsh';
import { cpuTimed, interleave, versus, type Benchmark, type Measurement } from '../benchmark.js';
import { withFolder } from '../folder.js';
import { timeEnrolment } from './enrolment.js';
import { buildUsearch, createUsearch, THREADS } from './usearch.js';
import { embeddedCsi30, simulated, type Workload } from './workloads.js';

const RECALL = 0.95;
/** Each side has one setting that trades time for recall, and gets the cheapest value that reaches `RECALL`. */
const OUR_SETTINGS = [...Array.from({ length: 50 }, (_, i) => (50 + i) / 100), 0.995, 0.999, 1];
const PEER_SETTINGS = Array.from({ length: 512 }, (_, i) => i + 1);

/** The row of the nearest fingerprint. */
type Search = (query: Float32Array) => number | undefined;

const rowsOf = (matrix: Matrix) => Array.from({ length: matrix.rows }, (_, row) => rowOf(matrix, row));

function searching(index: VectorIndex, fingerprints: Matrix): Search {
  index.add(fingerprints);
  return (query) => index.search(query).neighbours.at(0)?.id;
}

/** By bisection. */
function cheapest<Tuned extends { recall: number }>(settings: number[], attempt: (setting: number) => Tuned) {
  let best;
  for (let low = 0, high = settings.length; low < high;) {
    const middle = (low + high) >> 1;
    const tuned = attempt(settings[middle]);
    if (tuned.recall < RECALL) low = middle + 1;
    else best = { ...tuned, setting: settings[(high = middle)] };
  }
  if (!best) throw new Error(`No setting up to ${settings.at(-1)} reaches a recall of ${RECALL}.`);
  return best;
}

async function compareQueries({ name, fingerprints, queries }: Workload): Promise<Measurement> {
  const { cols, rows } = fingerprints;
  const queryRows = rowsOf(queries);
  const perQuery = (work: () => unknown) => (1000 * cpuTimed(work)) / queries.rows;
  const contender = (search: Search) => () => perQuery(() => queryRows.map(search));
  const perSecond = (ms: number) => (1000 * rows) / ms;

  const exact = searching(new ExactIndex(cols), fingerprints);
  let truth: ReturnType<Search>[] = [];
  const exactTime = perQuery(() => (truth = queryRows.map(exact)));
  const scored = (search: Search) => {
    return { search, recall: queryRows.filter((query, i) => search(query) === truth[i]).length / queries.rows };
  };

  let search!: Search;
  const buildTime = cpuTimed(() => (search = searching(new LshIndex(cols), fingerprints)));
  const defaults = scored(search);
  const ours = cheapest(OUR_SETTINGS, (recall) => scored(searching(new LshIndex(cols, { recall }), fingerprints)));
  const contenders = { ours: contender(ours.search), defaults: contender(defaults.search) };
  const describe = (defaultsTime: number) => ({
    input: name,
    'our recall': ours.recall,
    'our setting': ours.setting,
    'our defaults, µs': defaultsTime,
    'our defaults, recall': defaults.recall,
    'our adds/s': perSecond(buildTime),
    'exact, µs': exactTime,
  });

  const { index: built, ms: peerBuildTime } = buildUsearch(fingerprints);
  if (!built) {
    const times = await interleave(contenders);
    const skipped = { 'usearch left out, projected build in s': peerBuildTime / 1000 };
    return { ours: times.ours, unit: 'µs', details: { ...describe(times.defaults), ...skipped } };
  }
  // Its search expansion is fixed when an index is made, so each value gets a copy of the graph.
  const peer = await withFolder((folder) => {
    built.save(join(folder, 'graph'));
    return cheapest(PEER_SETTINGS, (expansion) => {
      const index = createUsearch(cols, expansion);
      index.load(join(folder, 'graph'));
      return { index, ...scored((query) => Number(index.search(query, 1, THREADS).keys[0])) };
    });
  });
  const batch = () => perQuery(() => peer.index.search(queries.data, 1, THREADS));
  const times = await interleave({ ...contenders, peer: contender(peer.search), batch }, { rounds: 15 });
  const details = {
    ...describe(times.defaults),
    'usearch recall': peer.recall,
    'usearch expansion': peer.setting,
    'usearch in one batch, µs': times.batch,
    'usearch adds/s': perSecond(peerBuildTime),
  };
  return { ...versus(times.ours, times.peer, 'µs'), details };
}

async function compareAdds({ name, fingerprints }: Workload): Promise<Measurement> {
  const { rows, cols } = fingerprints;
  const singles = rowsOf(fingerprints).map((data) => ({ data, rows: 1, cols }));
  const adding = (batches: Matrix[]) => () => {
    const index = new LshIndex(cols);
    return cpuTimed(() => batches.forEach((batch) => index.add(batch)));
  };
  const ms = await interleave(
    { ours: adding([fingerprints]), singly: adding(singles), peer: () => buildUsearch(fingerprints).ms },
    { rounds: 3, warmUps: 0 },
  );
  const each = (time: number) => (1000 * time) / rows;
  return {
    ...versus(each(ms.ours), each(ms.peer), 'µs'),
    details: { input: name, 'ours one at a time, µs': each(ms.singly) },
  };
}

/** 100,000 fingerprints of 64 dimensions, in two shapes. The result is that of the shape where we fare worse. */
async function worseShape(compare: typeof compareAdds, queries: number): Promise<Measurement> {
  const results = [await compare(simulated(100, 1000, 64, queries)), await compare(simulated(1000, 100, 64, queries))];
  const [worse, { ours, peer = NaN, speedup = NaN, details }] = results.sort(
    (a, b) => (a.speedup ?? 0) - (b.speedup ?? 0),
  );
  const other = Object.entries({ ...details, ours, peer, speedup }).map(
    ([key, value]) => [`other ${key}`, value] as const,
  );
  return { ...worse, details: { ...worse.details, ...Object.fromEntries(other) } };
}

export const LSH_BENCHMARKS: Readonly<Record<string, Benchmark>> = {
  'lsh-query': () => worseShape(compareQueries, 2000),
  'lsh-add': () => worseShape(compareAdds, 0),
  'lsh-512': () => compareQueries(simulated(1000, 100, 512, 500)),
  'lsh-million': () => compareQueries(simulated(1000, 1000, 64, 500)),
  'lsh-long': timeEnrolment,
  'lsh-real': async () => compareQueries(await embeddedCsi30(2000)),
};
