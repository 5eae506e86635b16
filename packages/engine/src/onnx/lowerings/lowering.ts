import { InputError } from '@radioprint/core';
import type { Provider } from '../graph/operators.js';
import type { Value } from '../value.js';

/**
 * Builds the ONNX form of one TensorFlow.js kernel. Inputs and attributes have that kernel's names; a list of inputs
 * is named 0, 1, 2 and so on.
 */
export type Lowering = (
  inputs: Readonly<Record<string, Value>>,
  attributes: never,
  provider: Provider,
) => Value | Value[];

/** By kernel name. */
export type Lowerings = Readonly<Record<string, Lowering>>;

export function unsupported(what: string): never {
  throw new InputError(
    `The onnx engine has no lowering for ${what}. Write the step without it, or use the tensorflow engine.`,
  );
}

/** An axis that may count from the end. */
export const axisOf = (axis: number, rank: number): number => (axis < 0 ? axis + rank : axis);
