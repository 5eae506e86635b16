import { kernelBytes, type Kernels } from './kernels.js';

const PAGE_BYTES = 65_536;

interface Memory {
  readonly buffer: ArrayBuffer;
  grow(pages: number): void;
}

// TypeScript declares it only along with the DOM.
declare const WebAssembly: {
  Memory: new (limits: { initial: number }) => Memory;
  Module: new (bytes: Uint8Array) => object;
  Instance: new (module: object, imports: object) => { exports: Kernels };
};

let compiled: object | undefined;

/** Memory that the kernels can reach. */
export class Workspace {
  private readonly memory = new WebAssembly.Memory({ initial: 0 });
  readonly kernels: Kernels;

  constructor() {
    compiled ??= new WebAssembly.Module(kernelBytes());
    this.kernels = new WebAssembly.Instance(compiled, { host: { memory: this.memory } }).exports;
  }

  /** A buffer of at least this size. Growing copies nothing, but it empties every view of the buffer before. */
  reserve(bytes: number): ArrayBuffer {
    const lacking = bytes - this.memory.buffer.byteLength;
    if (lacking > 0) this.memory.grow(Math.ceil(lacking / PAGE_BYTES));
    return this.memory.buffer;
  }
}
