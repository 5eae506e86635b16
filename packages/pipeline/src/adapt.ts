// The ways to follow a change of the authorized set (Karunaratne et al. 2021).
import { selectRows } from '@radioprint/core';
import type { Dataset } from '@radioprint/datasets';
import type { Engine } from '@radioprint/engine';
import {
  addOutputs,
  maskOutputs,
  retrainHead,
  withoutHead,
  type Model,
  type TrainingControl,
  type TrainResult,
} from '@radioprint/models';
import { openLsh } from '@radioprint/openset';
import { trainingRecipe, type LabelledBursts, type RunSettings, type Split } from '@radioprint/study';
import { fitAuthenticator, type Authenticator } from './authenticator.js';
import { embedFromDataset } from './embed.js';
import { trainExtractor, trainingData, trainingOptions } from './train.js';

/** A model with the detector that was fitted on it. */
export interface Deployment {
  readonly model: Model;
  readonly authenticator: Authenticator;
}

export interface Change {
  readonly engine: Engine;
  readonly dataset: Dataset;
  readonly settings: RunSettings;
  readonly repeat: number;
  /** After the change. */
  readonly split: Split;
  readonly control?: Pick<TrainingControl, 'onProgress' | 'signal'>;
}

export interface Adaptation extends Deployment {
  /** From the new transmitters' bursts to a model that decides, feature extraction included. */
  readonly seconds: number;
}

const secondsSince = (start: number) => (performance.now() - start) / 1000;
const isIncremental = ({ adaptation = 'incremental' }: RunSettings) => adaptation === 'incremental';
/** Disc has one output for all transmitters, which any change replaces. */
const keepsOutputs = (settings: RunSettings) => isIncremental(settings) && settings.loss.kind !== 'disc';

const NO_BURSTS: LabelledBursts = { bursts: new Int32Array(), labels: new Int32Array() };

const fromLabel = (first: number, { bursts, labels }: LabelledBursts): LabelledBursts => ({
  bursts: bursts.filter((_, row) => labels[row] >= first),
  labels: labels.filter((label) => label >= first),
});

async function changeIndex({ engine, dataset, settings, split }: Change, before: Deployment): Promise<Adaptation> {
  const { detector } = before.authenticator;
  if (detector.kind !== 'lsh') throw new Error('Only the detector lsh has an index.');
  const { authorized, added = [], revoked = [], train } = split;
  const model = withoutHead(before.model, authorized.length);
  const embed = (bursts: Int32Array) => embedFromDataset(engine, model, dataset, bursts, settings.input);
  // A live authenticator has its index in memory and its extractor loaded.
  const index = openLsh(detector);
  await embed(train.bursts.subarray(0, 1));

  const start = performance.now();
  revoked.forEach(() => index.revoke(0));
  const kept = authorized.length - added.length;
  if (added.length > 0) {
    const { bursts, labels } = fromLabel(kept, train);
    const { features } = await embed(bursts);
    const rows = Map.groupBy(labels.keys(), (row) => labels[row] - kept);
    added.forEach((_, newcomer) => index.enrol(selectRows(features, rows.get(newcomer)!)));
  }
  const seconds = secondsSince(start);
  return { seconds, model, authenticator: { authorized, detector: index.fitted() } };
}

/** Nothing is returned if a training diverged. */
async function changeNetwork(change: Change, model: Model): Promise<Model | undefined> {
  const { engine, dataset, settings, repeat, split, control } = change;
  const { authorized, added = [], revoked = [] } = split;
  const recipe = trainingRecipe(settings);
  const unlessDiverged = (result: TrainResult) => (result.diverged ? undefined : result.model);
  if (settings.adaptation === 'retrain') {
    return unlessDiverged(
      await trainExtractor(engine, dataset, { ...split, before: undefined }, recipe, repeat, control),
    );
  }

  const options = { ...control, ...trainingOptions(recipe, repeat, 'adaptation') };
  if (!keepsOutputs(settings)) {
    const data = trainingData(dataset, split, recipe);
    return unlessDiverged(await retrainHead(engine, model, authorized.length, data, options));
  }
  const kept = authorized.length - added.length;
  const masked = revoked.length > 0 ? maskOutputs(model, revoked.length) : model;
  if (added.length === 0) return masked;
  // To the new outputs, the transmitters that were there before are outliers too.
  const { samples, labels } = trainingData(dataset, split, recipe);
  const data = { samples, labels: labels.map((label) => (label < kept ? added.length : label - kept)) };
  return unlessDiverged(await addOutputs(engine, masked, added.length, data, options));
}

async function refit({ engine, dataset, settings }: Change, model: Model, split: Split): Promise<Authenticator> {
  const embed = (bursts: Int32Array) => embedFromDataset(engine, model, dataset, bursts, settings.input);
  return fitAuthenticator(engine, model, settings.detector, split, {
    train: await embed(split.train.bursts),
    outliers: await embed(split.outliers.bursts),
    validation: await embed(split.validation.bursts),
  });
}

/** It is timed, so it embeds only the bursts that the detector reads. */
async function changeDetector(change: Change, model: Model, { detector }: Authenticator): Promise<Authenticator> {
  const { split } = change;
  if (detector.kind !== 'head') return refit(change, model, split);
  if (detector.thresholds) return refit(change, model, { ...split, outliers: NO_BURSTS });

  // Outputs that were not trained again keep their bounds, and DClass's bounds are fixed.
  const { authorized, revoked = [] } = split;
  const kept = keepsOutputs(change.settings) ? detector.bounds.slice(revoked.length) : [];
  if (kept.length === authorized.length) return { authorized, detector: { ...detector, bounds: kept } };
  const train = model.spec.loss.kind === 'dclass' ? NO_BURSTS : fromLabel(kept.length, split.train);
  const fitted = await refit(change, model, { ...split, train, outliers: NO_BURSTS, validation: NO_BURSTS });
  const { bounds } = fitted.detector as typeof detector;
  return { authorized, detector: { ...detector, bounds: [...kept, ...bounds.slice(kept.length)] } };
}

/** Brings a deployment from `split.before` to `split`, in the way that the settings ask. Nothing if a training diverged. */
export async function adapt(change: Change, before: Deployment): Promise<Adaptation | undefined> {
  const { settings } = change;
  if (isIncremental(settings) && settings.detector.kind === 'lsh') return changeIndex(change, before);
  const start = performance.now();
  const model = await changeNetwork(change, before.model);
  if (!model) return undefined;
  const authenticator = await changeDetector(change, model, before.authenticator);
  return { model, authenticator, seconds: secondsSince(start) };
}
