import { z } from 'zod';
import { dense, dropHalf, flatten, relu } from '../layers/basic.js';
import { residual, sequence } from '../layers/layer.js';
import { convolution } from '../layers/sliding.js';
import type { Network } from './network.js';

export const adsbCnnSchema = z
  .strictObject({ kind: z.literal('adsb-cnn') })
  .describe('The small CNN of Huang et al. 2022, on ADS-B tensors of shape [32, 32, 3].');

const refine = (name: string) =>
  sequence(convolution(name, { size: [3, 3], padding: [1, 1], channels: 10, hasBias: true }), relu);

export const adsbCnn = (): Network => ({
  misfit: (shape) =>
    shape.join() === '32,32,3'
      ? undefined
      : 'it takes ADS-B tensors of shape [32, 32, 3]. Use such data, or the network resnet1d for I/Q bursts of shape [samples, 2]',
  layers: sequence(
    convolution('conv1', { size: [5, 5], channels: 10, hasBias: true, normalize: true }),
    relu,
    residual(sequence(refine('conv2'), refine('conv3'))),
    flatten,
    dropHalf('dropout'),
    dense('dense', 64),
  ),
});
