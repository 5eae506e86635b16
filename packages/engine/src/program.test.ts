import { cpus } from 'node:os';
import { describe, expect, test } from '@jest/globals';
import { InputError } from '@radioprint/core';
import { describeWithVulkan } from '../../../testing/requirements.js';
import { createEngine, EngineUnavailableError, type ProgramDefinition } from './index.js';
import { encodeModel } from './onnx/graph/encode.js';
import { record } from './onnx/recorder.js';
import { tf } from './tensorflow-js.js';
import { definitionOf, expectClose, onnxProgram, operatorsOf, referenceProgram } from './testing/compare.js';
import { stockTrainingStep, trainBriefly } from './testing/stock-network.js';

const counter: ProgramDefinition = {
  state: { total: { shape: [2] }, previous: { shape: [2] }, rate: { shape: [] }, calls: { shape: [], dtype: 'int32' } },
  inputs: { amount: { shape: [2] } },
  step: (tf, { total, rate, calls }, { amount }) => ({
    state: { total: tf.add(total, tf.mul(amount, rate)), previous: total, calls: tf.add(calls, tf.scalar(1, 'int32')) },
    outputs: { total, amount, rate, isLarge: tf.greater(amount, 2) },
  }),
};

function behavesAsAProgram(compile) {
  test('keeps its state, over single steps and several at once', async () => {
    const program = await compile(counter);
    await program.setState({ rate: Float32Array.of(10) });
    await program.run({ amount: Float32Array.of(1, 2) });
    expect(await program.run({ amount: Float32Array.of(3, 1, 0, 5) }, 2)).toEqual({
      total: Float32Array.of(10, 20, 40, 30),
      amount: Float32Array.of(3, 1, 0, 5),
      rate: Float32Array.of(10, 10),
      isLarge: Int32Array.of(1, 0, 0, 1),
    });
    expect(await program.getState()).toEqual({
      total: Float32Array.of(40, 80),
      previous: Float32Array.of(40, 30),
      rate: Float32Array.of(10),
      calls: Int32Array.of(3),
    });
    expect(await program.getState(['rate'])).toEqual({ rate: Float32Array.of(10) });
    await program.dispose();
  });

  test('can do without inputs', async () => {
    const program = await compile({
      state: { x: { shape: [] } },
      inputs: {},
      step: (tf, { x }) => ({ state: { x: tf.add(x, 1) }, outputs: { x } }),
    });
    expect(await program.run({}, 3)).toEqual({ x: Float32Array.of(0, 1, 2) });
    await program.dispose();
  });

  test("shares no memory with the caller's arrays", async () => {
    const program = await compile(counter);
    const total = Float32Array.of(1, 2);
    await program.setState({ total });
    total.fill(9);
    (await program.getState()).total.fill(9);
    expect((await program.getState()).total).toEqual(Float32Array.of(1, 2));
    await program.dispose();
  });

  test('names what is wrong with its arguments', async () => {
    const program = await compile(counter);
    await expect(program.run({})).rejects.toThrow('"amount" must be Float32Array(2), but nothing was given');
    await expect(program.run({ amount: Int32Array.of(1, 2) })).rejects.toThrow('but Int32Array(2) was given');
    await expect(program.run({ amount: Float32Array.of(1, 2) }, 2)).rejects.toThrow('Float32Array(4)');
    await expect(program.setState({ totl: Float32Array.of(1, 2) })).rejects.toThrow('no state "totl"');
    await expect(program.getState(['totl'])).rejects.toThrow('no state "totl"');
    await program.dispose();
    await expect(program.getState()).rejects.toThrow('disposed');
  });

  test('refuses a step that changes the shape of its state', async () => {
    const definition = { ...counter, step: (tf, { total }) => ({ state: { total: tf.sum(total) }, outputs: {} }) };
    const attempt = async () => {
      const program = await compile(definition);
      await program.run({ amount: Float32Array.of(1, 2) }).finally(() => program.dispose());
    };
    await expect(attempt()).rejects.toThrow('declared as float32 [2], but the step returns float32 []');
  });

  test('leaks no tensor, and leaves the active backend as it was', async () => {
    await tf.setBackend('cpu');
    const before = tf.memory().numTensors;
    const program = await compile(counter);
    await program.run({ amount: Float32Array.of(1, 2) });
    await program.dispose();
    expect([tf.getBackend(), tf.memory().numTensors]).toEqual(['cpu', before]);
  });
}

const onOnnx = (device) => async (definition) => (await createEngine({ device })).compile(definition);
describe('a program on the eager engine', () => behavesAsAProgram(async (definition) => referenceProgram(definition)));
describe('a program on the onnx engine', () => behavesAsAProgram(onOnnx('cpu')));
describeWithVulkan('a program on WebGPU', () => behavesAsAProgram(onOnnx('webgpu')));

describe('recording', () => {
  test('names an operation that has no lowering', async () => {
    const compiling = onnxProgram(definitionOf([[5]], (tf, x) => tf.topk(x, 2).values));
    await expect(compiling).rejects.toThrow(InputError);
    await expect(compiling).rejects.toThrow('no lowering for the TensorFlow.js operation TopK');
  });

  test('refuses to read a value', () =>
    expect(onnxProgram(definitionOf([[5]], (tf, x) => tf.scalar(x.dataSync()[0])))).rejects.toThrow(
      'cannot read the values',
    ));

  test('takes a tensor from outside the step as a constant', async () => {
    const outside = tf.tensor([1, 2]);
    const program = await onnxProgram(definitionOf([[2]], (tf, x) => tf.add(x, outside)));
    expect(await program.run({ 0: Float32Array.of(10, 10) })).toEqual({ 0: Float32Array.of(11, 12) });
    expect(outside.arraySync()).toEqual([1, 2]);
  });

  test('writes what is used, once, and the same bytes every time', () => {
    const encode = (compute) => {
      const { inputs, outputs } = record(definitionOf([[5]], compute), 'cpu');
      return Buffer.from(encodeModel(inputs, { y: outputs[0] })).toString('latin1');
    };
    const wasteful = (tf, x) => (tf.tanh(x), tf.add(tf.exp(x), tf.exp(x)));
    expect(encode(wasteful).match(/Exp|Tanh/g)).toEqual(['Exp']);
    expect(encode(wasteful)).toBe(encode(wasteful));
  });
});

describe('a whole training step of a network made of stock operations', () => {
  test.each([1, 4, 5])('agrees with TensorFlow.js over three steps at batch %d', async (batch) => {
    const definition = stockTrainingStep(batch);
    const expected = await trainBriefly(referenceProgram(definition), definition);
    for (const provider of ['cpu', 'cuda'] as const)
      expectClose(await trainBriefly(await onnxProgram(definition, provider), definition), expected);
  });

  test.each(['cuda', 'webgpu'] as const)('uses no operator that only the CPU has on %s', (provider) => {
    const operators = operatorsOf(stockTrainingStep(64), provider);
    expect(operators).toContain('MatMul');
    expect(operators.filter((operator) => /^com\.|Scan|LogSoftmax|BatchNormalization/.test(operator))).toEqual([]);
  });
});

describe('createEngine', () => {
  test('says what it runs on', async () => {
    expect(await createEngine()).toMatchObject({
      name: 'onnx',
      device: 'cpu',
      processor: cpus()[0].model.trim(),
      description: expect.stringMatching(/^onnxruntime-node \d/),
    });
  });

  test('gives the device that was asked for, or an error that says what is missing', async () => {
    const outcome = await createEngine({ device: 'cuda' }).catch((error) => error);
    if (outcome instanceof EngineUnavailableError) expect(outcome.message).toMatch(/cannot run on cuda.*NVIDIA driver/);
    else expect(outcome.device).toBe('cuda');
  });

  test.each([{ name: 'torch' }, { device: 'tpu' }, { threads: 0 }])('refuses %j', (options) =>
    expect(createEngine(options as never)).rejects.toThrow(InputError),
  );
});
