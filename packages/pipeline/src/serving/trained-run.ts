import { deserializeModel, type Model } from '@radioprint/models';
import type { TrainingRecipe } from '@radioprint/study';
import { decodeAuthenticator } from '../artifacts.js';
import type { Authenticator } from '../authenticator.js';

/** All that it takes to decide on a burst. */
export interface TrainedRun {
  readonly input: TrainingRecipe['input'];
  readonly model: Model;
  readonly authenticator: Authenticator;
}

export function decodeTrainedRun(
  input: TrainedRun['input'],
  files: { weights: Uint8Array; detector: Uint8Array },
): TrainedRun {
  return { input, model: deserializeModel(files.weights), authenticator: decodeAuthenticator(files.detector) };
}
