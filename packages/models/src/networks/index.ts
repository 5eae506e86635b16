import { InputError } from '@radioprint/core';
import { z } from 'zod';
import type { Layer, Shape } from '../layers/layer.js';
import { build, type Registry } from '../registry.js';
import { adsbCnn, adsbCnnSchema } from './adsb-cnn.js';
import { autoSchema } from './auto.js';
import type { Network } from './network.js';
import { phaseFree, phaseFreeSchema } from './phase-free.js';
import { residualNetwork, residualSchema } from './residual.js';
import { resnet1d, resnet1dSchema } from './resnet1d.js';

export const networkSchema = z
  .discriminatedUnion('kind', [resnet1dSchema, adsbCnnSchema, phaseFreeSchema, residualSchema, autoSchema])
  .describe('The feature extractor.');
export type NetworkSettings = z.infer<typeof networkSchema>;

const NETWORKS: Registry<NetworkSettings, Network> = {
  resnet1d,
  'adsb-cnn': adsbCnn,
  'phase-free': phaseFree,
  residual: residualNetwork,
  // A training replaces it with its choice. Until then, this stands in for checks and estimates.
  auto: phaseFree,
};

export function checkNetworkFits(network: NetworkSettings, inputShape: Shape): void {
  const misfit = inputShape.every((length) => Number.isInteger(length) && length > 0)
    ? build(NETWORKS, network).misfit(inputShape)
    : 'every length must be a whole number from 1 up. Check the dataset';
  if (misfit)
    throw new InputError(
      `The network ${network.kind} does not fit bursts of shape [${inputShape.join(', ')}]: ${misfit}.`,
    );
}

export function extractorFor(network: NetworkSettings, inputShape: Shape): Layer {
  checkNetworkFits(network, inputShape);
  return build(NETWORKS, network).layers(inputShape);
}
