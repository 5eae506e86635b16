import { sizeOf } from '@radioprint/engine';
import type { LayerFactory } from './layer.js';

export const relu: LayerFactory = (shape) => ({ outputShape: shape, apply: ({ tf }, x) => tf.relu(x) });

/** Makes [samples, channels] an image of one row. */
export const asImage: LayerFactory = (shape) => ({
  outputShape: [1, ...shape],
  apply: ({ tf }, x) => tf.expandDims(x, 1),
});

/** In the order channel, row, column. */
export const flatten: LayerFactory = (shape) => ({
  outputShape: [sizeOf(shape)],
  apply: ({ tf }, x) => tf.reshape(tf.transpose(x, [0, 3, 1, 2]), [-1, sizeOf(shape)]),
});

export const meanOverSpace: LayerFactory = ([, , channels]) => ({
  outputShape: [channels],
  apply: ({ tf }, x) => tf.mean(x, [1, 2]),
});

/** The mean of each channel over each of `segments` equal stretches of one row. A column on a border counts in part. */
export const meanOverSegments =
  (segments: number): LayerFactory =>
  ([, columns, channels]) => ({
    outputShape: [channels * segments],
    apply({ tf }, x) {
      const length = columns / segments;
      const overlap = (column: number, segment: number) =>
        Math.max(0, Math.min(column + 1, (segment + 1) * length) - Math.max(column, segment * length));
      const shares = Array.from({ length: columns }, (_, column) =>
        Array.from({ length: segments }, (_, segment) => overlap(column, segment) / length),
      );
      const rows = tf.reshape(tf.transpose(x, [0, 3, 1, 2]), [-1, columns]);
      return tf.reshape(tf.matMul(rows, tf.tensor(shares)), [-1, channels * segments]);
    },
  });

/** The weight is [inputs, outputs]. Initial values are PyTorch's. */
export const dense =
  (name: string, outputs: number): LayerFactory =>
  ([inputs]) => {
    const initial = { bound: 1 / Math.sqrt(inputs) };
    return {
      outputShape: [outputs],
      weights: [
        { name: `${name}.weight`, shape: [inputs, outputs], initial },
        { name: `${name}.bias`, shape: [outputs], initial },
      ],
      multiplyAdds: inputs * outputs,
      activations: outputs,
      apply: ({ tf, weights }, x) => tf.add(tf.matMul(x, weights[`${name}.weight`]), weights[`${name}.bias`]),
    };
  };

/** Row b holds the bits of the byte b, lowest first, doubled. */
const DOUBLED_BITS = Float32Array.from({ length: 256 * 8 }, (_, i) => 2 * ((i >> 3) & (1 << (i & 7)) ? 1 : 0));

/** Inverted dropout of a vector at rate 1/2, for which one random bit a value is enough. Bit f · batch + b keeps feature f of example b. */
export const dropHalf =
  (name: string): LayerFactory =>
  ([features]) => ({
    outputShape: [features],
    masks: { [name]: features },
    activations: features,
    apply({ tf, training }, x) {
      if (!training) return x;
      const factors = tf.reshape(tf.gather(tf.tensor(DOUBLED_BITS, [256, 8]), training.masks[name]), [-1]);
      return tf.mul(x, tf.transpose(tf.reshape(tf.slice(factors, 0, x.size), [features, -1])));
    },
  });
