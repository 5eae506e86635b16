import type { Tensor } from '@radioprint/engine';
import { z } from 'zod';
import { asImage, flatten, relu } from '../layers/basic.js';
import { residual, sequence, type LayerFactory } from '../layers/layer.js';
import { convolution, maxPool } from '../layers/sliding.js';
import { unlessIq, type Network } from './network.js';

export const residualSchema = z
  .strictObject({
    kind: z.literal('residual'),
    layout: z
      .enum(['image', 'channels'])
      .default('image')
      .describe('I and Q are the two rows of a one-channel image, or two channels, which takes a quarter of the work.'),
  })
  .describe('The residual extractor of Hanna et al. 2021, on I/Q samples.');

const asTwoRows: LayerFactory = ([samples]) => ({
  outputShape: [2, samples, 1],
  apply: ({ tf }, x): Tensor => tf.expandDims(tf.transpose(x, [0, 2, 1]), 3),
});

const pointwise = (name: string, channels: number) => convolution(name, { size: [1, 1], channels, hasBias: true });

function block(name: string, channels: number, rows: number): LayerFactory {
  const spread = (part: string) =>
    convolution(`${name}.${part}`, {
      size: [rows, 3],
      padding: [0, 1],
      rowsBelow: rows - 1,
      channels,
      hasBias: true,
      normalize: true,
    });
  return sequence(
    pointwise(`${name}.projection`, channels),
    residual(sequence(spread('conv1'), relu, spread('conv2'))),
    // Pooling and ReLU commute, and this order rectifies half as many values.
    maxPool({ size: [1, 2], stride: [1, 2] }),
    relu,
  );
}

export function residualNetwork({ layout }: z.infer<typeof residualSchema>): Network {
  const rows = layout === 'image' ? 2 : 1;
  return {
    misfit: (shape) => unlessIq(shape) ?? (shape[0] < 4 ? 'it takes 4 samples or more. Use longer bursts' : undefined),
    layers: sequence(
      layout === 'image' ? asTwoRows : asImage,
      block('block1', 16, rows),
      block('block2', 32, rows),
      pointwise('reduction', 16),
      flatten,
    ),
  };
}
