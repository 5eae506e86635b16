import { sameList, sizeOf } from '../../arrays.js';
import { broadcastShape, padShape, step } from '../graph/operators.js';
import { apply, reshape, unreshaped, type Attributes, type ElementType, type Wire } from '../graph/wire.js';
import { broadcastTo, compact, isUniform, leadingOrder, uniform, withWire, type Value } from '../value.js';
import { unsupported, type Lowering, type Lowerings } from './lowering.js';
import { addByPhase } from './phases.js';

type Operand = Value | number;

/** Operands that broadcast just as `wires` do, in the shapes at hand where possible. In a small step, every node counts. */
function withFewReshapes(wires: readonly Wire[]): Wire[] {
  const arrays = wires.filter((wire) => sizeOf(wire.shape) > 1);
  const sources = arrays.map(unreshaped).sort((a, b) => a.shape.length - b.shape.length);
  const areAlike = arrays.every((wire) => sameList(wire.shape, arrays[0].shape));
  return wires.map((wire) => {
    if (!arrays.includes(wire)) return reshape(wire, []);
    if (areAlike) return reshape(wire, sources[0].shape);
    const source = unreshaped(wire);
    const lacksLeadingOnes =
      source.shape.length < wire.shape.length && sameList(padShape(source.shape, wire.shape.length), wire.shape);
    return lacksLeadingOnes ? source : wire;
  });
}

/** An ONNX operator that works element by element, in the layout of its largest operand. Numbers are float32. */
export function pointwise(
  operator: string,
  operands: readonly Operand[],
  type?: ElementType,
  attributes?: Attributes,
): Value {
  const given = operands.map((operand) => (typeof operand === 'number' ? uniform(operand, []) : operand));
  const shape = broadcastShape(given.map((value) => value.shape));
  const values = given.map((value) => broadcastTo(value, shape));
  const order = leadingOrder(values);
  const stored = broadcastShape(values.map((value) => value.stored));
  const wires = withFewReshapes(values.map((value) => compact(value, order)));
  const wire = apply(operator, wires, { shape: broadcastShape(wires.map((wire) => wire.shape)), type }, attributes);
  return { shape, wire, order, stored };
}

/** A binary operator that is skipped when its second operand is `neutral`; or either operand, if it commutes. */
const arithmetic =
  (operator: string, neutral: number, commutes: boolean) =>
  (a: Operand, b: Operand): Value => {
    for (const [kept, dropped] of commutes
      ? [
          [a, b],
          [b, a],
        ]
      : [[a, b]]) {
      if (typeof kept === 'number') continue;
      if (dropped === neutral) return kept;
      if (typeof dropped !== 'number' && isUniform(dropped, neutral))
        return broadcastTo(kept, broadcastShape([kept.shape, dropped.shape]));
    }
    return pointwise(operator, [a, b]);
  };

export const add = arithmetic('Add', 0, true);
export const subtract = arithmetic('Sub', 0, false);
export const multiply = arithmetic('Mul', 1, true);
export const divide = arithmetic('Div', 1, false);

export const cast = (x: Value, type: ElementType): Value =>
  x.wire.type === type ? x : pointwise('Cast', [x], type, { to: { float32: 1, int32: 6, int64: 7, bool: 9 }[type] });

const float = (x: Value) => cast(x, 'float32');
const compare = (operator: string, a: Operand, b: Operand) => pointwise(operator, [a, b], 'bool');
const select = (condition: Value, yes: Value, no: Operand) => pointwise('Where', [condition, yes, no], yes.wire.type);
const exp = (x: Value) => pointwise('Exp', [x]);
const log = (x: Value) => pointwise('Log', [x]);
export const rsqrt = (x: Value): Value => pointwise('Reciprocal', [pointwise('Sqrt', [x])]);

/** ReLU's gradient asks where its input was positive. Its output says the same, so the input need not be kept. */
const rectified = new WeakMap<Wire, Wire>();

function relu(x: Value): Value {
  const wire = apply('Relu', [unreshaped(x.wire)]);
  rectified.set(unreshaped(x.wire), wire);
  return withWire(x, wire);
}

function clip(x: Value, low: number, high: number): Value {
  return pointwise('Min', [pointwise('Max', [x, uniform(low, [], x.wire.type)]), uniform(high, [], x.wire.type)]);
}

const leakyRelu = (x: Value, slope: Operand) => add(pointwise('Relu', [x]), multiply(pointwise('Min', [x, 0]), slope));

/** Kahan's correction for the rounding of 1 + x, without which small x lose all their digits. */
function log1p(x: Value): Value {
  const sum = add(x, 1);
  const rounded = subtract(sum, 1);
  return select(
    compare('Equal', rounded, x),
    log(sum),
    select(compare('Equal', rounded, 0), x, multiply(log(sum), divide(x, rounded))),
  );
}

/** Near 0, exp(x) − 1 cancels, and three terms of its series are exact to float32. */
function expm1(x: Value): Value {
  const series = multiply(x, add(multiply(x, add(divide(x, 6), 0.5)), 1));
  return select(compare('Less', pointwise('Abs', [x]), 0.02), series, subtract(exp(x), 1));
}

export interface FusedActivation {
  activation?: string;
  leakyreluAlpha?: number;
}

/** The activation of a fused kernel. */
export function activate(
  x: Value,
  { activation = 'linear', leakyreluAlpha = 0.2 }: FusedActivation,
  preluWeights: Value,
): Value {
  if (activation === 'linear') return x;
  if (activation === 'relu') return relu(x);
  if (activation === 'relu6') return clip(x, 0, 6);
  if (activation === 'elu') return pointwise('Elu', [x]);
  if (activation === 'sigmoid') return pointwise('Sigmoid', [x]);
  if (activation === 'leakyrelu') return leakyRelu(x, leakyreluAlpha);
  return activation === 'prelu' ? leakyRelu(x, preluWeights) : unsupported(`the fused activation ${activation}`);
}

const named = (names: string, lower: (name: string) => Lowering) =>
  Object.fromEntries(names.split(' ').map((name) => [name, lower(name)]));

export const ELEMENTWISE: Lowerings = {
  ...named(
    'Abs Neg Sign',
    (name) =>
      ({ x }) =>
        pointwise(name, [x]),
  ),
  ...named(
    'Acos Asin Atan Ceil Cos Cosh Elu Erf Exp Floor Log Reciprocal Round Selu Sigmoid Sin Sinh Sqrt Tan Tanh',
    (name) =>
      ({ x }) =>
        pointwise(name, [float(x)]),
  ),
  Rsqrt: ({ x }) => rsqrt(x),
  Square: ({ x }) => multiply(x, x),
  Log1p: ({ x }) => log1p(x),
  Expm1: ({ x }) => expm1(x),
  Softplus: ({ x }) => add(pointwise('Relu', [x]), log1p(exp(pointwise('Neg', [pointwise('Abs', [x])])))),
  Relu: ({ x }) => relu(x),
  Relu6: ({ x }) => clip(x, 0, 6),
  LeakyRelu: ({ x }, { alpha }: { alpha: number }) =>
    pointwise('LeakyRelu', [x], 'float32', { alpha: { float: alpha } }),
  Prelu: ({ x, alpha }) => leakyRelu(x, alpha),
  EluGrad: ({ dy, y }) => multiply(dy, add(pointwise('Min', [y, 0]), 1)),
  ClipByValue: ({ x }, range: { clipValueMin: number; clipValueMax: number }) =>
    clip(x, range.clipValueMin, range.clipValueMax),
  Step: ({ x }, { alpha = 0 }: { alpha?: number }) => {
    const positive = withWire(x, step(rectified.get(unreshaped(x.wire)) ?? x.wire));
    return add(multiply(positive, 1 - alpha), alpha);
  },
  Cast: ({ x }, { dtype }: { dtype: ElementType }) => cast(x, dtype),
  IsNan: ({ x }) => pointwise('IsNaN', [x], 'bool'),
  IsFinite: ({ x }) => compare('Less', pointwise('Abs', [x]), Infinity),

  Add: ({ a, b }) => addByPhase(a, b) ?? add(a, b),
  AddN: (values) => Object.values(values).reduce(add),
  Sub: ({ a, b }) => subtract(a, b),
  Multiply: ({ a, b }) => {
    const isPerChannel = b.shape.length === 1 && b.shape[0] === a.shape.at(-1);
    return isPerChannel ? { ...multiply(a, b), scaled: { source: a, factors: b } } : multiply(a, b);
  },
  RealDiv: ({ a, b }) => divide(a, b),
  Maximum: ({ a, b }) => pointwise('Max', [a, b]),
  Minimum: ({ a, b }) => pointwise('Min', [a, b]),
  Pow: ({ a, b }) => pointwise('Pow', [a, b]),
  SquaredDifference: ({ a, b }) => multiply(subtract(a, b), subtract(a, b)),

  ...named(
    'Equal Greater Less',
    (name) =>
      ({ a, b }) =>
        compare(name, a, b),
  ),
  GreaterEqual: ({ a, b }) => compare('GreaterOrEqual', a, b),
  LessEqual: ({ a, b }) => compare('LessOrEqual', a, b),
  NotEqual: ({ a, b }) => pointwise('Not', [compare('Equal', a, b)]),
  LogicalNot: ({ x }) => pointwise('Not', [x]),
  LogicalAnd: ({ a, b }) => pointwise('And', [a, b]),
  LogicalOr: ({ a, b }) => pointwise('Or', [a, b]),
  Select: ({ condition, t, e }) => select(condition, t, e),
};
