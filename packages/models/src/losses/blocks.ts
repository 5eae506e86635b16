// The outputs of Hanna et al. 2021, which learn from known outliers too. Each gives one logit for each transmitter, which
// is above 0 where "this transmitter" is likelier than "outlier".
import type { Tensor, TensorFlow } from '@radioprint/engine';
import { z } from 'zod';
import { dense, dropHalf, relu } from '../layers/basic.js';
import { sequence, type LayerFactory } from '../layers/layer.js';
import { crossEntropy, type Loss } from './loss.js';

const HIDDEN = 80;

export const discSchema = z
  .strictObject({ kind: z.literal('disc') })
  .describe('Disc: one sigmoid block that tells authorized from outlier, and names no transmitter.');
export const dclassSchema = z
  .strictObject({ kind: z.literal('dclass') })
  .describe('DClass: one softmax block, with a class for each transmitter and one for outliers.');
export const ovaSchema = z
  .strictObject({ kind: z.literal('ova') })
  .describe('OvA: a sigmoid block of its own for each transmitter.');

const hidden = (name: string, blocks = 1) =>
  sequence(dense(`${name}.hidden`, blocks * HIDDEN), relu, dropHalf(`${name}.dropout`));

const mapping =
  (outputs: number, map: (tf: TensorFlow, x: Tensor) => Tensor): LayerFactory =>
  () => ({ outputShape: [outputs], apply: ({ tf }, x) => map(tf, x) });

/** Output k reads the k-th stretch of its input alone. */
const separateOutputs =
  (name: string, blocks: number): LayerFactory =>
  () => {
    const initial = { bound: 1 / Math.sqrt(HIDDEN) };
    return {
      outputShape: [blocks],
      weights: [
        { name: `${name}.weight`, shape: [blocks, HIDDEN], initial },
        { name: `${name}.bias`, shape: [blocks], initial },
      ],
      multiplyAdds: blocks * HIDDEN,
      apply: ({ tf, weights }, x) =>
        tf.add(
          tf.sum(tf.mul(tf.reshape(x, [-1, blocks, HIDDEN]), weights[`${name}.weight`]), 2),
          weights[`${name}.bias`],
        ),
    };
  };

const sum = (counts: readonly number[]) => counts.reduce((total, count) => total + count, 0);
const columns = (tf: TensorFlow, x: Tensor, first: number, count: number) => tf.slice(x, [0, first], [-1, count]);

/** Binary cross-entropy, with a weight on each of its two terms. */
const weightedBinary = (tf: TensorFlow, logits: Tensor, positive: Tensor, negative: Tensor) =>
  tf.sum(tf.add(tf.mul(positive, tf.softplus(tf.neg(logits))), tf.mul(negative, tf.softplus(logits))), 1);

export const disc = (): Loss => ({
  head: (classes, name = 'head') =>
    sequence(
      hidden(name),
      dense(`${name}.output`, 1),
      mapping(classes, (tf, x) => tf.matMul(x, tf.ones([1, classes]))),
    ),
  withOutliers: {
    classWeights(counts) {
      const [all, outliers] = [sum(counts), counts.at(-1)!];
      return counts.map((_, k) => all / 2 / (k < counts.length - 1 ? all - outliers : outliers));
    },
    perBurst(tf, logits, targets) {
      const classes = logits.shape[1]!;
      const authorized = tf.sum(columns(tf, targets, 0, classes), 1, true);
      return weightedBinary(tf, columns(tf, logits, 0, 1), authorized, columns(tf, targets, classes, 1));
    },
    namesNobody: true,
  },
});

export const dclass = (): Loss => ({
  head: (classes, name = 'head') =>
    sequence(
      hidden(name),
      dense(`${name}.output`, classes + 1),
      mapping(classes, (tf, x) => tf.sub(columns(tf, x, 0, classes), columns(tf, x, classes, 1))),
    ),
  withOutliers: {
    classWeights: (counts) => counts.map((count) => sum(counts) / counts.length / count),
    // The outlier's own logit has been taken off all, which leaves it 0 and the softmax unchanged.
    perBurst: (tf, logits, targets) =>
      crossEntropy(tf, tf.concat([logits, tf.zeros([logits.shape[0], 1])], 1), targets),
  },
});

export const ova = (): Loss => ({
  head: (classes, name = 'head') => sequence(hidden(name, classes), separateOutputs(`${name}.output`, classes)),
  withOutliers: {
    // A block's own bursts together weigh as much as all the others.
    classWeights: (counts) => counts.map((count) => Math.max(sum(counts) - count, 1) / count),
    perBurst(tf, logits, targets) {
      const positive = columns(tf, targets, 0, logits.shape[1]!);
      return weightedBinary(tf, logits, positive, tf.cast(tf.greaterEqual(0, positive), 'float32'));
    },
  },
});
