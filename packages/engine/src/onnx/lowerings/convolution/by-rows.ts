// For 2-D convolutions with few channels, where patches are many times the image and the matrix product is too thin.
// One output row is made at a time, in the cache. Only the window's rows are laid out as patches. Its columns become
// extra output channels, which are then shifted and added: 3 × 3 on 10 channels is a 30 × 30 product, not 10 × 90.
import { concat, elementwise, gather, matMul, OUTSIDE, product, range, sumRows, take } from '../../graph/operators.js';
import { constant, filled, mapSlices, reshape, type Wire } from '../../graph/wire.js';
import { arranged, valueOf, type Value } from '../../value.js';
import { inputsAlong, outputsAlong, type Slide, type TapTable } from '../window.js';
import type { Convolution, ConvolutionMethod } from './method.js';
import { nativeConvolution, patches } from './patches.js';

/** Images are stored as [row, channel, column, batch]. */
const ROWS = [1, 3, 2, 0];

/**
 * For each row, the source row of each tap, and 1 or 0 for whether it exists. Zeroing the weights of a missing row is
 * cheaper than padding the image.
 */
function rowSchedule(table: TapTable): { sources: Wire; exists: Wire } {
  const byRow = table[0].flatMap((_, row) => table.map((tap) => tap[row]));
  const shape = [table[0].length, table.length];
  return {
    sources: constant(
      byRow.map((source) => Math.max(source, 0)),
      shape,
      'int32',
    ),
    exists: constant(
      byRow.map((source) => Number(source !== OUTSIDE)),
      shape,
    ),
  };
}

/** `weights` is [column tap, out, row tap, in]. */
function correlate(image: Value, weights: Wire, rowTable: TapTable, columnTable: TapTable, bias?: Value): Value {
  const [batch, , width, inChannels] = image.shape;
  const [columnTaps, outChannels, rowTaps] = weights.shape;
  const { sources, exists } = rowSchedule(rowTable);
  const products = columnTaps * outChannels;
  // A last row of zeros gives the block that columns outside the image read.
  const matrix = concat([reshape(weights, [products, rowTaps, inChannels]), filled(0, [1, rowTaps, inChannels])], 0);
  const matrices = reshape(elementwise('Mul', matrix, reshape(exists, [-1, 1, rowTaps, 1])), [
    -1,
    products + 1,
    rowTaps * inChannels,
  ]);
  const shifts = columnTable.flatMap((columns, tap) =>
    range(outChannels).flatMap((channel) =>
      columns.map((column) => (column === OUTSIDE ? products * width : (tap * outChannels + channel) * width + column)),
    ),
  );
  const rows = arranged(image, ROWS);
  const y = mapSlices([sources, matrices], (source, matrix) => {
    const partial = matMul(matrix, reshape(gather(rows, source), [rowTaps * inChannels, -1]));
    const row = sumRows(reshape(take(reshape(partial, [-1, batch]), shifts), [columnTaps, outChannels, -1]));
    return bias ? elementwise('Add', row, reshape(arranged(bias), [-1, 1])) : row;
  });
  return valueOf(reshape(y, [y.shape[0], outChannels, -1, batch]), ROWS);
}

const ONE_ROW: Slide = { inputs: 1, outputs: 1, taps: 1, stride: 1, dilation: 1, before: 0 };

/**
 * For when shifting outputs does not pay. Two neighbouring output rows share most of their input rows, so they are made
 * together, as a 1-D convolution of those rows with twice the output channels.
 */
function convolveRowPairs(
  image: Value,
  filter: Value,
  { rows, columns, batch, outChannels }: Convolution,
  bias?: Value,
): Value {
  const span = range(rows.taps + 1);
  const { sources, exists } = rowSchedule(
    inputsAlong({ ...rows, outputs: rows.outputs / 2, taps: span.length, stride: 2 }),
  );
  const taps = reshape(arranged(filter, [3, 0, 2, 1]), [outChannels, rows.taps, -1]);
  const staggered = [0, 1].map((row) =>
    take(
      taps,
      span.map((at) => (at >= row && at - row < rows.taps ? at - row : OUTSIDE)),
      { axis: 1 },
    ),
  );
  const matrices = elementwise('Mul', concat(staggered, 0), reshape(exists, [-1, 1, span.length, 1]));
  const biases = bias && concat([arranged(bias), arranged(bias)], 0);
  const source = arranged(image, ROWS);
  const y = mapSlices([sources, matrices], (picked, weights) => {
    const planes = reshape(gather(source, picked), [-1, columns.inputs, batch]);
    return nativeConvolution(planes, weights, { rows: ONE_ROW, columns, batch }, biases);
  });
  return valueOf(reshape(y, [rows.outputs, outChannels, -1, batch]), ROWS);
}

export const byRows: ConvolutionMethod = {
  suits({ rows, columns, batch, inChannels, outChannels, provider }) {
    const rowValues = columns.inputs * batch * columns.taps * Math.max(inChannels, outChannels);
    const isThin = Math.max(inChannels, outChannels) <= 16 && Math.min(rows.taps, columns.taps) > 1;
    // Shorter rows or blocks drown in the cost of calls.
    return provider === 'cpu' && isThin && rows.stride * columns.stride === 1 && batch >= 16 && rowValues >= 2 ** 14;
  },

  forward(x, filter, convolution, bias) {
    const { rows, columns, batch, inChannels, outChannels } = convolution;
    // Shifting the outputs pays only if they are no more than the inputs, and move in long blocks.
    if (outChannels > inChannels || batch < 64) {
      const canPair = rows.outputs % 2 === 0 && rows.dilation === 1;
      return canPair ? convolveRowPairs(x, filter, convolution, bias) : patches.forward(x, filter, convolution, bias);
    }
    return correlate(x, arranged(filter, [1, 3, 0, 2]), inputsAlong(rows), inputsAlong(columns), bias);
  },

  inputGradient: (dy, filter, { rows, columns }) =>
    correlate(dy, arranged(filter, [1, 2, 0, 3]), outputsAlong(rows), outputsAlong(columns)),

  // For each input row: dy shifted by the row taps, times x shifted by the column taps.
  filterGradient(x, dy, { rows, columns, inChannels, outChannels }) {
    const { sources, exists } = rowSchedule(outputsAlong(rows));
    const errors = arranged(dy, ROWS);
    const byRow = mapSlices([sources, arranged(x, ROWS)], (source, row) => {
      const shifted = reshape(take(row, inputsAlong(columns).flat(), { axis: 1 }), [inChannels * columns.taps, -1]);
      return product('cpu', reshape(gather(errors, source), [rows.taps * outChannels, -1]), shifted, {
        transposeB: true,
      });
    });
    const sum = sumRows(
      elementwise('Mul', reshape(byRow, [rows.inputs, rows.taps, -1]), reshape(exists, [-1, rows.taps, 1])),
    );
    return valueOf(reshape(sum, [rows.taps, outChannels, inChannels, columns.taps]), [0, 3, 2, 1]);
  },
};
