import { sizeOf } from '../arrays.js';
import type { ProgramDefinition } from '../engine.js';
import { describeConvolution, type ConvolutionAttributes } from '../onnx/lowerings/convolution/index.js';
import type { ConvolutionMethod } from '../onnx/lowerings/convolution/method.js';
import { input } from '../onnx/graph/wire.js';
import { compileProgram } from '../onnx/program.js';
import { arranged, valueOf } from '../onnx/value.js';
import { Random } from '@radioprint/core';
import { definitionOf, expectClose, randomArrays, referenceProgram } from './compare.js';

/** Runs one method by itself, on a shape that may be too small for it to be chosen, against TensorFlow.js's kernels. */
export async function expectMethodIsRight(
  method: ConvolutionMethod,
  imageShape: number[],
  filterShape: number[],
  pad: 'same' | 'valid' | number,
): Promise<void> {
  const convolution = describeConvolution(imageShape, filterShape, { strides: 1, pad } as ConvolutionAttributes, 'cpu');
  const { batch, rows, columns, outChannels } = convolution;
  const shapes = [imageShape, filterShape, [outChannels], [batch, rows.outputs, columns.outputs, outChannels]];
  const definition: ProgramDefinition = definitionOf(shapes, (tf, x, filter, bias, dy) => {
    const convolve = (x, filter) => tf.conv2d(x, filter, 1, pad);
    return [tf.add(convolve(x, filter), bias), ...tf.grads(convolve)([x, filter], dy)];
  });

  const wires = shapes.map((shape) => input(shape, 'float32'));
  const [x, filter, bias, dy] = wires.map((wire) => valueOf(wire));
  const results = [
    method.forward(x, filter, convolution, bias),
    method.inputGradient(dy, filter, convolution),
    method.filterGradient(x, dy, convolution),
  ];
  const byIndex = (items) => Object.fromEntries(items.entries());
  const recording = {
    state: {},
    nextState: {},
    inputs: byIndex(wires),
    outputs: byIndex(results.map((value) => arranged(value))),
  };

  const inputs = randomArrays(definition.inputs, new Random([sizeOf(imageShape)]));
  const [actual, expected] = [
    await compileProgram(definition, { device: 'cpu', threads: 1 }, recording),
    referenceProgram(definition),
  ];
  expectClose(await actual.run(inputs), await expected.run(inputs));
  await Promise.all([actual.dispose(), expected.dispose()]);
}

/** A convolution with 'same' padding and stride 1 on the CPU. */
export const sameSized = (imageShape: number[], filterShape: number[]) =>
  describeConvolution(imageShape, filterShape, { strides: 1, pad: 'same' } as ConvolutionAttributes, 'cpu');
