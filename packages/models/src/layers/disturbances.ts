// Layers that, like dropout, act only in training. Each multiplies a [samples, channels] burst by a random gain over time.
import type { Tensor, TensorFlow } from '@radioprint/engine';
import type { LayerFactory } from './layer.js';

/** `gain` turns `draws` uniform numbers in (0, 1) for each burst into [bursts, samples]. `times` run from 0 to 1. */
const randomGain =
  (name: string, draws: number, gain: (tf: TensorFlow, uniform: Tensor, times: number[]) => Tensor): LayerFactory =>
  (shape) => ({
    outputShape: shape,
    masks: { [name]: 8 * draws },
    apply({ tf, training }, x) {
      if (!training) return x;
      const bytes = tf.cast(tf.reshape(training.masks[name], [-1, draws]), 'float32');
      const times = Array.from({ length: shape[0] }, (_, sample) => (sample + 0.5) / shape[0]);
      return tf.mul(x, tf.expandDims(gain(tf, tf.div(tf.add(bytes, 0.5), 256), times), 2));
    },
  });

const HALF_CYCLES = [1, 2, 3];

/** A slow fade: ln gain is a random sum of sinusoids of up to 1.5 cycles a burst, with a deviation of `deviationDb`. */
export const fade = (name: string, deviationDb: number): LayerFactory =>
  randomGain(name, 2 * HALF_CYCLES.length, (tf, uniform, times) => {
    // A uniform weight has the variance 1/12, and each sine and cosine together have the power 1.
    const scale = (deviationDb / 20) * Math.LN10 * Math.sqrt(12 / HALF_CYCLES.length);
    const waves = HALF_CYCLES.flatMap((halves) =>
      [Math.cos, Math.sin].map((wave) => times.map((time) => scale * wave(Math.PI * halves * time))),
    );
    return tf.exp(tf.matMul(tf.sub(uniform, 0.5), tf.tensor(waves)));
  });

const SHARE_LEFT_WHOLE = 0.3;

/** Zeroes one stretch of up to `longest` of the burst, so that no single part of it comes to stand for a transmitter. */
export const blank = (name: string, longest: number): LayerFactory =>
  randomGain(name, 2, (tf, uniform, times) => {
    const [size, place] = tf.split(uniform, 2, 1);
    const length = tf.mul(tf.relu(tf.sub(size, SHARE_LEFT_WHOLE)), longest / (1 - SHARE_LEFT_WHOLE));
    const reach = tf.div(length, 2);
    const middle = tf.add(reach, tf.mul(place, tf.sub(1, length)));
    return tf.cast(tf.greaterEqual(tf.abs(tf.sub(tf.tensor([times]), middle)), reach), 'float32');
  });
