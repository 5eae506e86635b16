import { runInThisContext } from 'node:vm';

// Native addons make arrays of Node's own classes, and onnxruntime-node refuses the sandbox's copies of those classes.
for (const name of ['Float32Array', 'Int32Array']) globalThis[name] = runInThisContext(name);
