import { InputError, type Random } from '@radioprint/core';
import type { Engine, Program } from '@radioprint/engine';
import { z } from 'zod';
import { adamCoefficients } from './adam.js';
import { architectureOf, parseModelSpec, type ModelSpec } from './architecture.js';
import { batchesByEpoch, type Augment, type Batches, type TrainingData } from './batches.js';
import { withProgram } from './program-cache.js';
import { scheduled, trainingSchema, type StepSettings, type TrainingSettings } from './schedule.js';
import { initialWeights, packWeights, unpackWeights, type Model } from './weights.js';
import { checkSamples, workloadOf } from './workload.js';

export interface EpochRecord {
  /** From 1. */
  readonly epoch: number;
  /** The mean over the epoch's steps. */
  readonly loss: number;
  /** The share of the epoch's bursts whose largest logit, with no margin, was right when they were trained on. */
  readonly accuracy: number;
  /** At the epoch's last step. */
  readonly learningRate: number;
}

export interface TrainOptions {
  readonly training: TrainingSettings;
  /** Only its key counts: weights, shuffling, dropout and augmentation each derive their own streams. */
  readonly random: Random;
  readonly onEpoch?: (record: EpochRecord) => void;
  readonly augment?: Augment;
}

export interface TrainResult {
  readonly model: Model;
  /** The epochs that were completed. */
  readonly curve: EpochRecord[];
  /** The loss or a weight blew up or stopped being finite. The model is of no use. */
  readonly diverged: boolean;
}

function checkData(spec: ModelSpec, { samples, labels }: TrainingData): void {
  checkSamples(spec, samples);
  if (samples.rows === 0) throw new InputError('There are no bursts to train on.');
  if (labels.length !== samples.rows)
    throw new InputError(`There are ${samples.rows} bursts but ${labels.length} labels.`);
  const bad = labels.findIndex((label) => label < 0 || label >= spec.classes);
  if (bad >= 0)
    throw new InputError(`Burst ${bad} has the label ${labels[bad]}, but labels run from 0 to ${spec.classes - 1}.`);
}

function countCorrect(logits: ArrayLike<number>, labels: Int32Array): number {
  const classes = logits.length / labels.length;
  let correct = 0;
  for (let row = 0; row < labels.length; row++) {
    let best = 0;
    for (let k = 1; k < classes; k++) if (logits[row * classes + k] > logits[row * classes + best]) best = k;
    if (best === labels[row]) correct++;
  }
  return correct;
}

// Adam's steps are bounded, so a training that blows up seldom reaches NaN. Weights start under 1.
const LARGEST_LOSS_GROWTH = 10;
const LARGEST_WEIGHT = 1e4;

/** Gives nothing if the loss or a weight stops being finite. */
async function runEpoch(
  program: Program,
  batches: Iterable<Batches>,
  firstStep: number,
  settingsAt: (step: number) => StepSettings,
): Promise<(Omit<EpochRecord, 'epoch'> & { firstLoss: number }) | undefined> {
  let [step, firstLoss, totalLoss, correct, seen] = [firstStep, 0, 0, 0, 0];
  for (const { steps, labels, inputs } of batches) {
    const coefficients = [];
    for (const end = step + steps; step < end; step++) coefficients.push(...adamCoefficients(settingsAt(step), step));
    const { loss, logits, checksum } = await program.run({ ...inputs, adam: Float32Array.from(coefficients) }, steps);
    if (seen === 0) firstLoss = loss[0];
    for (const value of loss) totalLoss += value;
    if (!Number.isFinite(totalLoss + checksum[steps - 1])) return undefined;
    correct += countCorrect(logits, labels);
    seen += labels.length;
  }
  return {
    firstLoss,
    loss: totalLoss / (step - firstStep),
    accuracy: correct / seen,
    learningRate: settingsAt(step - 1).learningRate,
  };
}

/** Trains from scratch with Adam. On one engine, thread count and kind of hardware, the same arguments give the same bits. */
export async function trainModel(
  engine: Engine,
  modelSpec: ModelSpec,
  data: TrainingData,
  options: TrainOptions,
): Promise<TrainResult> {
  const { random, augment, onEpoch } = options;
  const spec = parseModelSpec(modelSpec);
  const { data: training, error } = trainingSchema.safeParse(options.training);
  if (error) throw new InputError(`The training settings are not valid:\n${z.prettifyError(error)}`);
  const architecture = architectureOf(spec);
  checkData(spec, data);

  const { parameters, statistics, masks } = architecture;
  const batch = Math.min(training.batch, data.samples.rows);
  const stepsPerEpoch = Math.floor(data.samples.rows / batch);
  const workload = workloadOf('train', spec, architecture, batch);
  const batchesOf = batchesByEpoch(data, {
    batch,
    classes: spec.classes,
    stepsPerCall: workload.stepsPerCall,
    masks,
    random,
    augment,
  });
  const settingsAt = (step: number) => scheduled(training, step, training.epochs * stepsPerEpoch);

  return withProgram(engine, workload, async (program) => {
    const initial = initialWeights([...parameters, ...statistics], random.derive('weights'));
    const packed = packWeights(parameters, initial);
    const zeros = new Float32Array(packed.length);
    await program.setState({
      parameters: packed,
      firstMoment: zeros,
      secondMoment: zeros,
      ...(statistics.length > 0 && { statistics: packWeights(statistics, initial) }),
    });

    const curve: EpochRecord[] = [];
    let untrainedLoss: number | undefined;
    for (let epoch = 1; epoch <= training.epochs; epoch++) {
      const measured = await runEpoch(program, batchesOf(epoch), (epoch - 1) * stepsPerEpoch, settingsAt);
      if (!measured) break;
      const { firstLoss, ...record } = { epoch, ...measured };
      // A lucky first batch must not make an ordinary loss look large.
      untrainedLoss ??= Math.max(firstLoss, Math.log(spec.classes + 1));
      curve.push(record);
      onEpoch?.(record);
    }

    const state = (await program.getState()) as Record<string, Float32Array>;
    const weights = { ...unpackWeights(parameters, state.parameters), ...unpackWeights(statistics, state.statistics) };
    const diverged =
      curve.length < training.epochs ||
      curve.at(-1)!.loss > LARGEST_LOSS_GROWTH * untrainedLoss! ||
      state.parameters.some((weight) => Math.abs(weight) > LARGEST_WEIGHT);
    return { model: { spec, weights }, curve, diverged };
  });
}
