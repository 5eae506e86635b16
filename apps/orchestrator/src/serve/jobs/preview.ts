import type { Preview, Query } from '@radioprint/api';
import { compareNames, InputError, rowOf, type Matrix } from '@radioprint/core';
import { inspectDataset, openDataset, type Dataset, type DatasetSummary } from '@radioprint/datasets';
import { spectrogram } from '@radioprint/dsp';
import type { Database } from '@radioprint/store';
import { cacheStored } from '../../dataset-cache.js';
import { memory } from './memory.js';

const TRACE_SAMPLES = 1024;
const CONSTELLATION_POINTS = 1500;
const MOST_POOLED = 32;
const MOST_POOLED_VALUES = 1 << 20;
const FRAME_SAMPLES = 256;
const SPECTRUM_RANGE_DB = 120;
const MOST_PLANES = 4;
const MOST_PLANE_SIDE = 48;

export async function withDataset<Result>(db: Database, hash: string, use: (dataset: Dataset) => Result) {
  const dataset = openDataset((await cacheStored(db, hash)).path);
  try {
    return use(dataset);
  } finally {
    dataset.close();
  }
}

const recentSummaries = memory<DatasetSummary>(20);

export const datasetSummary = (db: Database, hash: string) =>
  recentSummaries(hash, () => withDataset(db, hash, inspectDataset));

const rounded = (values: ArrayLike<number>) => Array.from(values, (value) => Number(value.toPrecision(4)));

/** Welch's estimate over all the bursts. */
function spectrumDb(bursts: Matrix): number[] {
  const size = Math.min(FRAME_SAMPLES, bursts.cols / 2);
  if (size < 2) return [];
  const frames = Array.from({ length: bursts.rows }, (_, row) => spectrogram(rowOf(bursts, row), { size }));
  const power = new Float64Array(frames[0].cols);
  for (const { data, rows, cols } of frames) {
    data.forEach((value, i) => (power[i % cols] += Math.min(value, Number.MAX_SAFE_INTEGER) / rows / frames.length));
  }
  const floor = (Math.max(...power) || 1) * 10 ** (-SPECTRUM_RANGE_DB / 10);
  return rounded(power.map((value) => 10 * Math.log10(Math.max(value, floor))));
}

/** The first row is the chosen burst. */
function signalOf(bursts: Matrix): Preview['signal'] {
  const samples = bursts.data.length / 2;
  // An odd stride does not keep to one phase of the usual 2, 4 or 8 samples a symbol.
  const stride = Math.ceil(samples / CONSTELLATION_POINTS) | 1;
  const constellation = bursts.data.filter((_, i) => (i >> 1) % stride === 0);
  const trace = rowOf(bursts, 0).subarray(0, 2 * TRACE_SAMPLES);
  return {
    trace: rounded(trace),
    constellation: rounded(constellation),
    spectrumDb: spectrumDb(bursts),
    pooled: bursts.rows,
  };
}

/** Channels are last. A large plane is thinned evenly. */
function planesOf(values: Float32Array, shape: readonly number[]): Preview['planes'] {
  const channels = shape.length > 2 ? shape.at(-1)! : 1;
  const width = shape.length > 2 ? shape.at(-2)! : shape.at(-1)!;
  const height = values.length / channels / width;
  const [rows, cols] = [height, width].map((side) => Math.min(side, MOST_PLANE_SIDE));
  const placeOf = (i: number) =>
    Math.floor((Math.floor(i / cols) * height) / rows) * width + Math.floor(((i % cols) * width) / cols);
  return Array.from({ length: Math.min(channels, MOST_PLANES) }, (_, channel) => ({
    rows,
    cols,
    values: rounded(Array.from({ length: rows * cols }, (_, i) => values[placeOf(i) * channels + channel])),
  }));
}

export function previewOf(dataset: Dataset, { burst, ...query }: Query<'/datasets/:dataset/preview'>): Preview {
  const { shape, transmitters } = dataset;
  const transmitter = query.transmitter ?? transmitters.values.toSorted(compareNames)[0];
  const code = transmitters.values.indexOf(transmitter);
  if (code < 0) throw new InputError(`This dataset has no transmitter "${transmitter}".`);
  const own: number[] = [];
  transmitters.codes.forEach((other, index) => other === code && own.push(index));
  if (burst >= own.length) throw new InputError(`The bursts of "${transmitter}" run from 0 to ${own.length - 1}.`);

  const known = { transmitter, bursts: own.length };
  if (shape.length !== 2 || shape[1] !== 2) {
    return { ...known, signal: null, planes: planesOf(dataset.read([own[burst]]).data, shape) };
  }
  const pooled = Math.min(MOST_POOLED, own.length, Math.ceil(MOST_POOLED_VALUES / shape[0] / 2));
  const chosen = Array.from({ length: pooled }, (_, i) => own[(burst + i) % own.length]);
  return { ...known, signal: signalOf(dataset.read(chosen)), planes: [] };
}

export function preview(db: Database, request: Query<'/datasets/:dataset/preview'> & { hash: string }) {
  return withDataset(db, request.hash, (dataset) => previewOf(dataset, request));
}
