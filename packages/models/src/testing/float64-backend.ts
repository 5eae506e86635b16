// A TensorFlow.js backend that computes in float64, with just the kernels that the losses and their gradients use.
// TensorFlow.js itself has only float32, which cannot be held to a reference at 1e-9.
import { sizeOf } from '@radioprint/engine';
import * as tf from '@tensorflow/tfjs-core';

export const FLOAT64 = 'float64';

class Float64Backend extends tf.KernelBackend {
  readonly values = new WeakMap<object, Float64Array>();
  override write(values) {
    const dataId = {};
    this.values.set(dataId, Float64Array.from(values));
    return dataId;
  }
  override readSync = (dataId) => this.values.get(dataId) as never;
  override disposeData = () => true;
  override incRef = () => {};
  override numDataIds = () => 0;
  override memory = () => ({ unreliable: false });
}

const backend = new Float64Backend();
const read = ({ dataId }) => backend.values.get(dataId)!;

function tabulate(shape: number[], dtype: string, valueAt: (index: number[], flat: number) => number | boolean) {
  const strides = tf.util.computeStrides(shape);
  const values = Array.from({ length: sizeOf(shape) }, (_, flat) =>
    Number(valueAt(tf.util.indexToLoc(flat, shape.length, strides), flat)),
  );
  return { dataId: backend.write(values), shape, dtype };
}

/** Broadcasts: `index` may have more axes than the tensor, and any position on an axis of length 1. */
const at = (tensor, index: number[]) =>
  read(tensor)[
    tensor.shape.reduce((flat, length, axis) => flat * length + (index.at(axis - tensor.shape.length)! % length), 0)
  ];

const pointwise =
  (compute: (...values: number[]) => number | boolean, dtype = 'float32') =>
  (inputs) => {
    const tensors = Object.values<tf.Tensor>(inputs);
    const shape = tensors.map((tensor) => tensor.shape).reduce(tf.broadcast_util.assertAndGetBroadcastShape);
    return tabulate(shape, dtype, (index) => compute(...tensors.map((tensor) => at(tensor, index))));
  };

const reduction =
  (combine: (values: number[]) => number) =>
  ({ x }, { axis, reductionIndices, keepDims }) => {
    const axes = tf.util.parseAxisParam(axis ?? reductionIndices, x.shape);
    const indexOf = (flat) => tf.util.indexToLoc(flat, x.rank, x.strides);
    const kept = x.shape.map((length, i) => (axes.includes(i) ? 1 : length));
    const result = tabulate(kept, 'float32', (index) =>
      combine(
        [...read(x)].filter((_, flat) =>
          indexOf(flat).every((position, i) => axes.includes(i) || position === index[i]),
        ),
      ),
    );
    return keepDims ? result : { ...result, shape: kept.filter((_, i) => !axes.includes(i)) };
  };

const sum = (values: number[]) => values.reduce((a, b) => a + b);
const copy = (x, shape = x.shape, dtype = x.dtype) => tabulate(shape, dtype, (_, flat) => read(x)[flat]);

const KERNELS = {
  ...Object.fromEntries(
    ['Cos', 'Exp', 'Log', 'Sin', 'Sqrt'].map((name) => [name, pointwise(Math[name.toLowerCase()])]),
  ),
  Neg: pointwise((x) => -x),
  Square: pointwise((x) => x * x),
  ZerosLike: pointwise(() => 0),
  Add: pointwise((a, b) => a + b),
  Sub: pointwise((a, b) => a - b),
  Multiply: pointwise((a, b) => a * b),
  RealDiv: pointwise((a, b) => a / b),
  Maximum: pointwise(Math.max),
  GreaterEqual: pointwise((a, b) => a >= b, 'bool'),
  Less: pointwise((a, b) => a < b, 'bool'),
  LogicalNot: pointwise((x) => !x, 'bool'),
  Select: pointwise((condition, yes, no) => (condition ? yes : no)),
  Sum: reduction(sum),
  Mean: reduction((values) => sum(values) / values.length),
  Max: reduction((values) => Math.max(...values)),
  Identity: ({ x }) => copy(x),
  Reshape: ({ x }, { shape }) => copy(x, shape),
  Cast: ({ x }, { dtype }) => copy(x, x.shape, dtype),
  BatchMatMul: ({ a, b }, { transposeA, transposeB }) => {
    const [rows, depth] = transposeA ? a.shape.toReversed() : a.shape;
    return tabulate([rows, b.shape[transposeB ? 0 : 1]], 'float32', ([i, j]) =>
      sum(
        Array.from(
          { length: depth },
          (_, k) => at(a, transposeA ? [k, i] : [i, k]) * at(b, transposeB ? [j, k] : [k, j]),
        ),
      ),
    );
  },
};

tf.registerBackend(FLOAT64, () => backend, -1);
for (const [kernelName, compute] of Object.entries(KERNELS)) {
  tf.registerKernel({ kernelName, backendName: FLOAT64, kernelFunc: ({ inputs, attrs }) => compute(inputs, attrs) });
}
