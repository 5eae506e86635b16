// Layers on I/Q bursts of shape [samples, 2]. They are part of the network, so no caller can forget to apply them.
import type { LayerFactory } from './layer.js';

/**
 * Three channels that a carrier phase leaves unchanged: |xₙ|, and I and Q of p / √|p| for p = xₙ·conj(xₙ₋₁). The angle
 * of p is the instantaneous frequency, and the root brings its size back to that of x.
 */
export const withoutCarrierPhase: LayerFactory = ([samples]) => ({
  outputShape: [samples, 3],
  activations: 3 * samples,
  apply({ tf }, x) {
    const now = tf.split(x, 2, 2);
    now.push(tf.sqrt(tf.add(tf.square(now[0]), tf.square(now[1]))));
    const [i, q, size] = now;
    const delay = [0, 1, 0].map((before): [number, number] => [before, 0]);
    const [lastI, lastQ, lastSize] = now.map((channel) => tf.slice(tf.pad(channel, delay), 0, [-1, samples, 1]));
    const root = tf.sqrt(tf.add(tf.mul(size, lastSize), 1e-12));
    const inPhase = tf.add(tf.mul(i, lastI), tf.mul(q, lastQ));
    const quadrature = tf.sub(tf.mul(q, lastI), tf.mul(i, lastQ));
    return tf.concat([size, tf.div(inPhase, root), tf.div(quadrature, root)], 2);
  },
});
