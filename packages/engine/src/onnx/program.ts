import { MessageChannel } from 'node:worker_threads';
import ort from 'onnxruntime-node';
import { checkArrays, mapValues, runOneByOne, zerosFor } from '../arrays.js';
import type { Arrays, Program, ProgramDefinition } from '../engine.js';
import { input, reshape, scan, UNKNOWN, unreshaped, type Wire } from './graph/wire.js';
import { record, type Recording } from './recorder.js';
import { openSession, type SessionOptions } from './session.js';

const prefixed = <Item>(prefix: string, items: Readonly<Record<string, Item>>) =>
  Object.fromEntries(Object.entries(items).map(([name, item]) => [`${prefix}/${name}`, item]));

/** The same step in a loop, so that the state is copied out once for many steps. Inputs and outputs gain an axis. */
function looped({ state, inputs, nextState, outputs }: Recording): Recording {
  const changing = Object.keys(nextState);
  const initial = mapValues(state, (wire, name) => (name in nextState ? input(wire.shape, wire.type) : wire));
  const sequences = mapValues(inputs, ({ shape, type }) => input([UNKNOWN, ...shape], type));
  const results = scan(
    changing.map((name) => initial[name]),
    Object.values(sequences),
    {
      inputs: [...changing.map((name) => state[name]), ...Object.values(inputs)],
      outputs: [
        ...changing.map((name) => reshape(nextState[name], state[name].shape)),
        ...Object.values(outputs).map(unreshaped),
      ],
    },
  );
  const next = () => results.shift()!;
  return {
    state: initial,
    inputs: sequences,
    nextState: mapValues(nextState, next),
    outputs: mapValues(outputs, next),
  };
}

const toTensor = (data: Arrays[string], { shape, type }: Wire, steps = 1) =>
  new ort.Tensor(
    type as 'float32',
    data as Float32Array,
    shape.map((length) => (length === UNKNOWN ? steps : length)),
  );

const { port1: sink } = new MessageChannel();
sink.close();

/**
 * Frees a state tensor now. ONNX Runtime returns each in new memory. Left to the garbage collector, those pile up, go
 * back to the system together and are faulted in again. A buffer that is sent to a closed port is freed at once.
 */
function free(tensor: ort.Tensor): void {
  if (tensor.location === 'cpu') sink.postMessage(undefined, [(tensor.data as Float32Array<ArrayBuffer>).buffer]);
  tensor.dispose();
}

export async function compileProgram(
  definition: ProgramDefinition,
  options: SessionOptions,
  recording = record(definition, options.device),
): Promise<Program> {
  // WebGPU has no Scan, and a Scan needs something to scan.
  const loops = options.device === 'cpu' && Object.keys(definition.inputs).length > 0;
  const graph = loops ? looped(recording) : recording;
  const nextState = prefixed('next', graph.nextState);
  const session = await openSession(
    { ...prefixed('state', graph.state), ...prefixed('input', graph.inputs) },
    { ...nextState, ...prefixed('output', graph.outputs) },
    options,
    options.device === 'webgpu' ? Object.keys(nextState) : [],
  );
  const state: Record<string, ort.Tensor> = mapValues(definition.state, (spec, name) =>
    toTensor(zerosFor(spec), graph.state[name]),
  );
  let disposed = false;

  function checkOpen(): void {
    if (disposed) throw new Error('The program has been disposed.');
  }

  function replace(name: string, tensor: ort.Tensor): void {
    free(state[name]);
    state[name] = tensor;
  }

  async function call(inputs: Arrays, steps = 1): Promise<Arrays> {
    const tensors = mapValues(inputs, (array, name) => toTensor(array, graph.inputs[name], steps));
    const results = await session.run({ ...prefixed('state', state), ...prefixed('input', tensors) });
    for (const name in graph.nextState) replace(name, results[`next/${name}`]);
    return mapValues(graph.outputs, (_, name) => results[`output/${name}`].data as Arrays[string]);
  }

  // Reading a WebGPU buffer directly aborts the process, so a second session copies the state out.
  let reader: ort.InferenceSession | undefined;
  async function readState(): Promise<ort.InferenceSession.ReturnType> {
    if (Object.values(state).every((tensor) => tensor.location === 'cpu')) return prefixed('copy', state);
    reader ??= await openSession(prefixed('state', graph.state), prefixed('copy', graph.state), options);
    return reader.run(prefixed('state', state));
  }

  return {
    async run(inputs, steps = 1) {
      checkOpen();
      checkArrays('input', definition.inputs, inputs, steps);
      return loops ? call(inputs, steps) : runOneByOne(inputs, steps, call);
    },
    setState: (arrays) =>
      new Promise((resolve) => {
        checkOpen();
        checkArrays('state', definition.state, arrays);
        for (const name in arrays) replace(name, toTensor(arrays[name].slice(), graph.state[name]));
        resolve();
      }),
    async getState() {
      checkOpen();
      const copies = await readState();
      return mapValues(state, (_, name) => (copies[`copy/${name}`].data as Arrays[string]).slice());
    },
    async dispose() {
      if (disposed) return;
      disposed = true;
      for (const tensor of Object.values(state)) free(tensor);
      await Promise.all([session.release(), reader?.release()]);
    },
  };
}
