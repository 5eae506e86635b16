import type { Provider } from '../../graph/operators.js';
import type { Value } from '../../value.js';
import type { Window } from '../window.js';

export interface Convolution extends Window {
  readonly batch: number;
  readonly inChannels: number;
  readonly outChannels: number;
  readonly provider: Provider;
}

/** One way to compute a convolution and its gradients. Images are [batch, row, column, channel], filters [row, column, in, out]. */
export interface ConvolutionMethod {
  /** Whether it is right for this shape, and faster than the methods listed after it. */
  suits(convolution: Convolution): boolean;
  /** `bias` has one value for each output channel. */
  forward(x: Value, filter: Value, convolution: Convolution, bias?: Value): Value;
  inputGradient(dy: Value, filter: Value, convolution: Convolution): Value;
  filterGradient(x: Value, dy: Value, convolution: Convolution): Value;
}

/** Orders of a filter's axes. */
export const OUT_IN_TAPS = [3, 2, 0, 1];
export const IN_TAPS_OUT = [2, 0, 1, 3];
export const TAPS_OUT_IN = [0, 1, 3, 2];

export const filterShape = ({ rows, columns, inChannels, outChannels }: Convolution): number[] => [
  rows.taps,
  columns.taps,
  inChannels,
  outChannels,
];
