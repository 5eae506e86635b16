import * as core from '@tensorflow/tfjs-core';
// The Node build of tfjs-core has no gradients. This is the lightest package that registers them.
import '@tensorflow/tfjs-layers';
import type { TensorFlow } from './engine.js';

/** TensorFlow.js with its gradients and no backend. */
export const tf: TensorFlow = core;
