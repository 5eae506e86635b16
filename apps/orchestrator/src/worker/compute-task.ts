import { cpus } from 'node:os';
import { openDataset, type Dataset } from '@radioprint/datasets';
import type { Engine } from '@radioprint/engine';
import { deserializeModel, serializeModel } from '@radioprint/models';
import {
  embedSplit,
  encodeAuthenticator,
  encodeEmbeddings,
  encodeScores,
  evaluateDetector,
  trainExtractor,
  type SplitEmbeddings,
} from '@radioprint/pipeline';
import type { TaskResult } from '@radioprint/store';
import { drawSplit, keyOf } from '@radioprint/study';
import type { TaskRequest } from './messages.js';

type Outputs = Omit<TaskResult, 'hardware' | 'computeSeconds'>;

/** The detectors of one training arrive one after another, and share its embeddings. */
let latest: { key: string; embeddings: SplitEmbeddings } | undefined;

async function compute(
  engine: Engine,
  dataset: Dataset,
  { spec, datasetPath, weights }: TaskRequest,
  onProgress: (share: number) => void,
): Promise<Outputs> {
  const { recipe, repeat } = spec;
  const split = drawSplit(dataset, recipe.split, recipe.seed, repeat);

  if (spec.kind === 'train') {
    const { model, curve, diverged } = await trainExtractor(engine, dataset, split, recipe, repeat, { onProgress });
    if (!diverged) return { status: 'succeeded', epochs: curve, artifacts: { weights: serializeModel(model) } };
    const reason = 'The loss or the weights blew up. Lower training.learningRate, or set input.normalize.';
    return { status: 'diverged', reason, epochs: curve, artifacts: {} };
  }

  const model = deserializeModel(weights!.bytes);
  const key = keyOf(datasetPath, weights!.hash, recipe, repeat);
  if (latest?.key !== key) latest = { key, embeddings: await embedSplit(engine, model, dataset, split, recipe.input) };
  const { embeddings } = latest;
  if (spec.kind !== 'evaluate')
    return { status: 'succeeded', artifacts: { embeddings: encodeEmbeddings(split, embeddings) } };

  const { authenticator, detections, ...measured } = await evaluateDetector(
    engine,
    model,
    spec.detector,
    split,
    embeddings,
  );
  const artifacts: Outputs['artifacts'] = { detector: encodeAuthenticator(authenticator) };
  if (spec.keepScores) artifacts.scores = encodeScores(split, detections);
  return { status: 'succeeded', ...measured, artifacts };
}

export async function computeTask(
  engine: Engine,
  request: TaskRequest,
  onProgress: (share: number) => void,
): Promise<TaskResult> {
  const started = performance.now();
  const dataset = openDataset(request.datasetPath);
  try {
    const outputs = await compute(engine, dataset, request, onProgress);
    const hardware = {
      engine: engine.name,
      runtime: engine.description,
      device: engine.device,
      processor: cpus()[0]?.model ?? process.arch,
      node: process.version,
    };
    return { ...outputs, hardware, computeSeconds: (performance.now() - started) / 1000 };
  } finally {
    dataset.close();
  }
}
