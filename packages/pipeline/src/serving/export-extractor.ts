import type { Normalization } from '@radioprint/dsp';
import { mapValues, type Tensor, type TensorFlow } from '@radioprint/engine';
import { exportModel } from '@radioprint/models';
import type { TrainedRun } from './trained-run.js';

/** `normalizeBursts` in tensor operations, on a burst whose largest value is 1, so that no square overflows. */
function normalized(tf: TensorFlow, burst: Tensor, method: Exclude<Normalization, 'none'>): Tensor {
  const powers = tf.sum(tf.square(tf.reshape(burst, [-1, 2])), 1);
  return tf.div(burst, tf.sqrt({ 'unit-power': tf.mean, peak: tf.max }[method](powers)));
}

/**
 * The run's network as ONNX, with the preprocessing inside, where it cannot be forgotten. A burst that is all zeros or
 * not finite gives NaN outputs, which every detector rejects.
 */
export function exportExtractor({ model, input: { normalize } }: TrainedRun): Promise<Uint8Array> {
  return exportModel(model, (tf, burst, network) => {
    const scaled = tf.div(burst, tf.max(tf.abs(burst)));
    const energy = tf.sum(tf.square(scaled));
    const oneOrNaN = tf.div(energy, energy);
    const outputs = network(normalize === 'none' ? burst : normalized(tf, scaled, normalize));
    return mapValues(outputs, (output) => tf.mul(output, oneOrNaN));
  });
}
