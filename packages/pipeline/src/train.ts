import { Random, type Matrix } from '@radioprint/core';
import type { Dataset } from '@radioprint/datasets';
import { augmentBursts, normalizeBursts } from '@radioprint/dsp';
import type { Engine } from '@radioprint/engine';
import { trainModel, type TrainingControl } from '@radioprint/models';
import { keyOf, modelSpecOf, type Split, type TrainingRecipe } from '@radioprint/study';

/** What a network is fed, in training and ever after. */
export function readInputs(dataset: Dataset, bursts: Int32Array, input: TrainingRecipe['input']): Matrix {
  const samples = dataset.read(bursts);
  normalizeBursts(samples, input.normalize);
  return samples;
}

/** Stage one of Huang et al.: trains the feature extractor on the split's training bursts. */
export function trainExtractor(
  engine: Engine,
  dataset: Dataset,
  split: Split,
  recipe: TrainingRecipe,
  repeat: number,
  control: TrainingControl = {},
): ReturnType<typeof trainModel> {
  const { input, training, augment, seed } = recipe;
  return trainModel(
    engine,
    modelSpecOf(recipe, dataset, split.authorized.length),
    { samples: readInputs(dataset, split.train.bursts, input), labels: split.train.labels },
    {
      ...control,
      training,
      random: new Random([seed, repeat, 'training']),
      augment: augment.length > 0 ? (batch, random) => augmentBursts(batch, augment, random) : undefined,
      augmentKey: keyOf(augment),
    },
  );
}
