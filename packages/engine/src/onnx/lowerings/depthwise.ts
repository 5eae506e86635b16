// Depthwise convolution: each input channel has its own filters, [row, column, in, multiplier].
import { concat, elementwise, range, take } from '../graph/operators.js';
import { apply, integers, reshape, type Wire } from '../graph/wire.js';
import { arranged, valueOf, type Value } from '../value.js';
import { describeConvolution, type ConvolutionAttributes } from './convolution/index.js';
import type { Lowerings } from './lowering.js';
import { addBack, fold, tapViews } from './pooling.js';
import { fromPlanes, toPlanes } from './window.js';

/** For each tap, [in, multiplier, 1]. */
function weightsByTap(filter: Value): Wire[] {
  const [rows, columns, channels, multiplier] = filter.shape;
  const taps = reshape(arranged(filter), [rows * columns, -1]);
  return range(rows * columns).map((tap) => reshape(take(taps, [tap]), [channels, multiplier, 1]));
}

/** [in, multiplier or 1, position · batch] */
const grouped = (planes: Wire, channels: number) => reshape(planes, [channels, planes.shape[0] / channels, -1]);

const sumAlong = (wire: Wire, axis: number) =>
  apply('ReduceSum', [wire, integers([axis])], { shape: wire.shape.with(axis, 1) });

export const DEPTHWISE: Lowerings = {
  DepthwiseConv2dNative: ({ x, filter }, attributes: ConvolutionAttributes, provider) => {
    const window = describeConvolution(x.shape, filter.shape, attributes, provider);
    const weights = weightsByTap(filter);
    const y = fold(
      'Add',
      tapViews(x, window).map((view, tap) => elementwise('Mul', grouped(view, window.inChannels), weights[tap])),
    );
    return fromPlanes(reshape(y, [filter.shape[2] * filter.shape[3], -1]), window, 'outputs');
  },
  DepthwiseConv2dNativeBackpropInput: ({ dy, filter }, attributes: ConvolutionAttributes, provider) => {
    const window = describeConvolution(attributes.inputShape, filter.shape, attributes, provider);
    const errors = grouped(toPlanes(dy), window.inChannels);
    const shares = weightsByTap(filter).map((weights) => sumAlong(elementwise('Mul', errors, weights), 1));
    return addBack(
      shares.map((share) => reshape(share, [window.inChannels, -1, window.batch])),
      window,
    );
  },
  DepthwiseConv2dNativeBackpropFilter: ({ x, dy }, attributes: ConvolutionAttributes, provider) => {
    const window = describeConvolution(x.shape, attributes.filterShape, attributes, provider);
    const errors = grouped(toPlanes(dy), window.inChannels);
    const taps = tapViews(x, window).map((view) =>
      sumAlong(elementwise('Mul', errors, grouped(view, window.inChannels)), 2),
    );
    return valueOf(reshape(concat(taps, 0), attributes.filterShape));
  },
};
