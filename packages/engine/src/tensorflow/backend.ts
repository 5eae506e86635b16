import { createRequire, Module } from 'node:module';
import { join } from 'node:path';
import type { KernelBackend } from '@tensorflow/tfjs-core';
import type { TensorFlow } from '../engine.js';
import { TFJS_NODE, type Installation } from './locations.js';

/** The name under which tfjs-node-gpu registers its kernels. */
export const BACKEND = 'tensorflow';

export interface Binding {
  readonly TF_Version: string;
  isUsingGpuDevice(): boolean;
}

interface BackendModule {
  NodeJSKernelBackend: new (binding: Binding, packageName: string) => KernelBackend;
}

/**
 * Registers tfjs-node-gpu's backend and kernels with `tf`. Its entry point is passed over: that would load a second
 * TensorFlow.js with layers, WebGL and the slow JavaScript backend, and make its own backend the active one.
 */
export function registerBackend(tf: TensorFlow, { packageFolder }: Installation, binding: Binding): void {
  const require = createRequire(join(packageFolder, 'package.json'));

  // The package calls these two, which Node 23 removed.
  const util = require('node:util') as Record<string, unknown>;
  util.isNullOrUndefined ??= (value: unknown) => value === null || value === undefined;
  util.isArray ??= Array.isArray;

  // Its kernels need only tfjs-core. While they load, either name for TensorFlow.js gives them our instance.
  const paths = ['@tensorflow/tfjs', '@tensorflow/tfjs-core'].map((name) => require.resolve(name));
  const cached = paths.map((path) => require.cache[path]);
  for (const path of paths) require.cache[path] = Object.assign(new Module(path), { exports: tf, loaded: true });
  try {
    require('./dist/register_all_kernels.js');
    const { NodeJSKernelBackend } = require('./dist/nodejs_kernel_backend.js') as BackendModule;
    tf.registerBackend(BACKEND, () => new NodeJSKernelBackend(binding, TFJS_NODE), 0);
  } finally {
    paths.forEach((path, i) => (cached[i] ? (require.cache[path] = cached[i]) : delete require.cache[path]));
  }
}
