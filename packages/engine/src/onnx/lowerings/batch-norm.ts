import { sizeOf } from '../../arrays.js';
import { broadcastShape, range, type Provider } from '../graph/operators.js';
import { apply, filled, reshape } from '../graph/wire.js';
import { arranged, broadcastTo, isUniform, permute, reshaped, uniform, withWire, type Value } from '../value.js';
import { add, multiply, rsqrt, subtract } from './elementwise.js';
import type { Lowerings } from './lowering.js';

/** x · scale + shift. Where those vary along one axis, the CPU's BatchNormalization does it in one pass. */
function scaleAndShift(x: Value, scale: Value, shift: Value, provider: Provider): Value {
  const factors = [scale, shift].map((value) => broadcastTo(value, broadcastShape([x.shape, value.shape])));
  const varying = range(x.shape.length).filter((axis) => factors.some(({ stored }) => stored[axis] > 1));
  const fits =
    varying.length === 1 &&
    factors.every(({ shape }) => sizeOf(shape) === sizeOf(x.stored) && shape.length === x.shape.length);
  if (provider !== 'cpu' || !fits) return add(multiply(x, scale), shift);

  const channels = x.shape[varying[0]];
  const outer = sizeOf(permute(x.shape, x.order.slice(0, x.order.indexOf(varying[0]))));
  const vectors = factors.map((value) =>
    arranged(broadcastTo(reshaped({ ...value, shape: value.stored }, [sizeOf(value.stored)]), [channels])),
  );
  const operands = [reshape(x.wire, [outer, channels, -1]), ...vectors, filled(0, [channels]), filled(1, [channels])];
  return withWire(x, apply('BatchNormalization', operands, {}, { epsilon: { float: 0 } }));
}

export const BATCH_NORM: Lowerings = {
  FusedBatchNorm: (
    { x, mean, variance, scale = uniform(1, []), offset = uniform(0, []) },
    { varianceEpsilon }: { varianceEpsilon: number },
    provider,
  ) => {
    // With no mean and a divisor of 1, this kernel is the way to ask for x · scale + offset.
    const gain = isUniform(variance, 1 - varianceEpsilon)
      ? scale
      : multiply(scale, rsqrt(add(variance, varianceEpsilon)));
    return scaleAndShift(x, gain, isUniform(mean, 0) ? offset : subtract(offset, multiply(mean, gain)), provider);
  },
};
