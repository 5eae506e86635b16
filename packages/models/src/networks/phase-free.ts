import { z } from 'zod';
import { asImage, dense, dropHalf, meanOverSegments, relu } from '../layers/basic.js';
import { blank, fade } from '../layers/disturbances.js';
import { sequence } from '../layers/layer.js';
import { convolution } from '../layers/sliding.js';
import { withoutCarrierPhase } from '../layers/views.js';
import { unlessIq, type Network } from './network.js';

export const phaseFreeSchema = z
  .strictObject({ kind: z.literal('phase-free') })
  .describe('A small CNN on the amplitude and instantaneous frequency of I/Q samples of any length.');

const halving = (name: string, channels: number) =>
  sequence(convolution(name, { size: [1, 7], stride: [1, 2], padding: [0, 3], channels, normalize: true }), relu);

/** A real receiver meets each burst at a new carrier phase, which a network on raw I/Q must spend its data to ignore. */
export const phaseFree = (): Network => ({
  misfit: unlessIq,
  layers: sequence(
    fade('fade', 2),
    blank('blank', 0.4),
    withoutCarrierPhase,
    asImage,
    halving('conv1', 16),
    halving('conv2', 32),
    halving('conv3', 64),
    meanOverSegments(4),
    dropHalf('dropout'),
    dense('dense', 64),
  ),
});
