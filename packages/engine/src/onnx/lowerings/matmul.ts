import { sizeOf } from '../../arrays.js';
import { broadcastShape, padShape, product, range, type Provider } from '../graph/operators.js';
import { arranged, reshaped, transposed, valueOf, type Value } from '../value.js';
import { activate, add, type FusedActivation } from './elementwise.js';
import type { Lowerings } from './lowering.js';

interface Transposes {
  transposeA: boolean;
  transposeB: boolean;
}

/**
 * Each operand is used as it is stored, so only the layout of the result is free. A small operand that is stored by
 * columns (activations with the batch last) asks for the same of the result; failing that, the larger operand decides.
 */
function multiplyMatrices(
  left: Value,
  right: Value,
  { transposeA, transposeB }: Transposes,
  provider: Provider,
): Value {
  const rank = broadcastShape([left.shape, right.shape]).length;
  const byRows = range(rank);
  const byColumns = [...range(rank - 2), rank - 1, rank - 2];
  const [a, b] = [left, right].map((value, i) => {
    const full = reshaped(value, padShape(value.shape, rank));
    return [transposeA, transposeB][i] ? transposed(full, byColumns) : full;
  });
  const [aByColumns, bByColumns] = [a, b].map(
    ({ order, stored }) => order.indexOf(rank - 1) < order.indexOf(rank - 2) && Math.min(...stored.slice(-2)) > 1,
  );
  const aWire = arranged(a, aByColumns ? byColumns : byRows);
  const bWire = arranged(b, bByColumns ? byColumns : byRows);
  const resultByColumns = aByColumns === bByColumns ? aByColumns : aByColumns || sizeOf(b.shape) > sizeOf(a.shape);
  return resultByColumns
    ? valueOf(product(provider, bWire, aWire, { transposeA: !bByColumns, transposeB: !aByColumns }), byColumns)
    : valueOf(product(provider, aWire, bWire, { transposeA: aByColumns, transposeB: bByColumns }));
}

export const MATMUL: Lowerings = {
  BatchMatMul: ({ a, b }, transposes: Transposes, provider) => multiplyMatrices(a, b, transposes, provider),
  _FusedMatMul: ({ a, b, bias, preluActivationWeights }, attributes: Transposes & FusedActivation, provider) =>
    activate(add(multiplyMatrices(a, b, attributes, provider), bias ?? 0), attributes, preluActivationWeights),
};
