import { z } from 'zod';
import { asImage, meanOverSpace, relu } from '../layers/basic.js';
import { residual, sequence } from '../layers/layer.js';
import { convolution, maxPool, type WindowOptions } from '../layers/sliding.js';
import { unlessIq, type Network } from './network.js';

export const resnet1dSchema = z
  .strictObject({
    kind: z.literal('resnet1d'),
    width: z
      .int()
      .min(1)
      .max(256)
      .default(64)
      .describe('Channels of the first stage. The feature vector has 8 times as many.'),
  })
  .describe('A 1-D ResNet-10 on I/Q samples of any length.');

const inTime = (size: number, stride: number): WindowOptions => ({
  size: [1, size],
  stride: [1, stride],
  padding: [0, (size - 1) / 2],
});

const normalized = (name: string, channels: number, size: number, stride: number) =>
  convolution(name, { ...inTime(size, stride), channels, normalize: true });

function basicBlock(name: string, channels: number, stride: number) {
  const branch = sequence(
    normalized(`${name}.conv1`, channels, 3, stride),
    relu,
    normalized(`${name}.conv2`, channels, 3, 1),
  );
  return sequence(
    residual(branch, stride === 1 ? undefined : normalized(`${name}.shortcut`, channels, 1, stride)),
    relu,
  );
}

/** One basic block a stage (He et al. 2016). At width 64 it has the nine convolutions and 512 features of Huang et al. 2022. */
export const resnet1d = ({ width }: z.infer<typeof resnet1dSchema>): Network => ({
  misfit: unlessIq,
  layers: sequence(
    asImage,
    normalized('stem', width, 7, 2),
    // Pooling and ReLU commute, and this order rectifies half as many values.
    maxPool(inTime(3, 2)),
    relu,
    basicBlock('block1', width, 1),
    basicBlock('block2', 2 * width, 2),
    basicBlock('block3', 4 * width, 2),
    basicBlock('block4', 8 * width, 2),
    meanOverSpace,
  ),
});
