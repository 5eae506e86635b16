import { openDataset, type Dataset } from '@radioprint/datasets';
import type { Engine } from '@radioprint/engine';
import { CheckpointError, deserializeModel, serializeModel, type TrainingControl } from '@radioprint/models';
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
  { spec, datasetPath, weights, checkpoint }: TaskRequest,
  control: TrainingControl,
): Promise<Outputs> {
  const { recipe, repeat } = spec;
  const split = drawSplit(dataset, recipe.split, recipe.seed, repeat);

  if (spec.kind === 'train') {
    const train = async (resumeFrom?: Uint8Array) => ({
      ...(await trainExtractor(engine, dataset, split, recipe, repeat, { ...control, resumeFrom })),
      resumed: resumeFrom !== undefined,
    });
    const { model, curve, diverged, resumed } = await train(checkpoint).catch((error: unknown) => {
      // A checkpoint from another kind of device is of no use here.
      if (error instanceof CheckpointError) return train();
      throw error;
    });
    if (!diverged)
      return { status: 'succeeded', resumed, epochs: curve, artifacts: { weights: serializeModel(model) } };
    const reason = 'The loss or the weights blew up. Lower training.learningRate, or set input.normalize.';
    return { status: 'diverged', reason, resumed, epochs: curve, artifacts: {} };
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

export async function computeTask(engine: Engine, request: TaskRequest, control: TrainingControl): Promise<TaskResult> {
  const started = performance.now();
  const dataset = openDataset(request.datasetPath);
  try {
    const outputs = await compute(engine, dataset, request, control);
    const hardware = {
      engine: engine.name,
      runtime: engine.description,
      device: engine.device,
      processor: engine.processor,
      ...(engine.device === 'cuda' && { gpu: process.env.CUDA_VISIBLE_DEVICES }),
      node: process.version,
    };
    return { ...outputs, hardware, computeSeconds: (performance.now() - started) / 1000 };
  } finally {
    dataset.close();
  }
}
