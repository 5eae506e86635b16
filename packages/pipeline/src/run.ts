import type { Dataset } from '@radioprint/datasets';
import type { Engine } from '@radioprint/engine';
import type { EpochRecord, Model } from '@radioprint/models';
import { drawSplit, trainingRecipe, withHeldOutShare, type RunSettings, type Split } from '@radioprint/study';
import { embedSplit } from './embed.js';
import { evaluateChange } from './evaluate-change.js';
import { evaluateDetector, type Evaluation } from './evaluate.js';
import { trainExtractor } from './train.js';

export interface RunOutcome {
  split: Split;
  /** The adapted one, if the authorized set changed. */
  model: Model;
  curve: EpochRecord[];
  /** Absent when the training diverged. */
  evaluation?: Evaluation;
}

/** One cell in one repeat, with the same result as that run has in a study. */
export async function runCell(
  engine: Engine,
  dataset: Dataset,
  cell: RunSettings,
  repeat: number,
): Promise<RunOutcome> {
  const settings = withHeldOutShare(dataset, cell, repeat);
  const split = drawSplit(dataset, settings.split, settings.seed, repeat);
  const { model, curve, diverged } = await trainExtractor(engine, dataset, split, trainingRecipe(settings), repeat);
  if (diverged) return { split, model, curve };
  const embeddings = await embedSplit(engine, model, dataset, split.before ?? split, settings.input);
  if (split.before) {
    const evaluation = await evaluateChange({ engine, dataset, settings, repeat, split }, model, embeddings);
    return { split, model: evaluation?.model ?? model, curve, evaluation };
  }
  return {
    split,
    model,
    curve,
    evaluation: await evaluateDetector(engine, model, settings.detector, split, embeddings),
  };
}
