import { runInContext } from 'node:vm';
import { TestEnvironment } from 'jest-environment-node';

export default class NumericEnvironment extends TestEnvironment {
  async setup() {
    await super.setup();
    // Native addons make arrays of Node's own classes, and onnxruntime-node refuses the sandbox's copies of those classes.
    Object.assign(this.global, { Float32Array, Int32Array });
    // Looking a global up through the sandbox is slow enough to dominate numeric loops. A constant is not looked up.
    runInContext('const { Math, Number } = globalThis;', this.getVmContext());
  }
}
