import { createMatrix, InputError, isFiniteVector, type Matrix } from '@radioprint/core';
import type { Engine, Program } from '@radioprint/engine';
import { architectureOf, parseModelSpec } from './architecture.js';
import { withProgram } from './program-cache.js';
import { packWeights, type Model } from './weights.js';
import { checkSamples, workloadOf } from './workload.js';

export interface Embedding {
  readonly features: Matrix;
  /** The closed-set head's, with no margin. Softmax with a joint one-vs-all head has only that head, and gives its logits. */
  readonly logits: Matrix;
  readonly ovaLogits?: Matrix;
}

/** Rounding depends on the shape of a batch. Every batch is padded to this one, so a burst's result is always the same. */
export const EMBEDDING_BATCH = 32;

/** The weights as an inference program takes them. */
export function inferenceWeights({ spec, weights: named }: Model): Float32Array {
  const { parameters, statistics } = architectureOf(spec);
  const weights = packWeights([...parameters, ...statistics], named);
  if (isFiniteVector(weights)) return weights;
  throw new InputError(
    'The model has weights that are not finite: its training diverged. Train it again with a lower learning rate.',
  );
}

/** All that does not depend on the bursts. `embed` takes a function that runs the workload's program. */
export function prepareInference(engine: Engine, model: Model) {
  const spec = parseModelSpec(model.spec);
  const architecture = architectureOf(spec);
  const workload = workloadOf(engine, architecture, { kind: 'infer', spec, batch: EMBEDDING_BATCH });

  async function embed(samples: Matrix, run: Program['run'], stepsPerCall: number): Promise<Embedding> {
    const { rows, cols } = samples;
    const embedding = {
      features: createMatrix(rows, architecture.featureSize),
      logits: createMatrix(rows, spec.classes),
      ...(spec.jointOva && { ovaLogits: createMatrix(rows, spec.classes) }),
    };
    const rowsPerCall = EMBEDDING_BATCH * Math.min(stepsPerCall, Math.ceil(rows / EMBEDDING_BATCH));
    const bursts = new Float32Array(rowsPerCall * cols);
    for (let first = 0; first < rows; first += rowsPerCall) {
      const count = Math.min(rowsPerCall, rows - first);
      const steps = Math.ceil(count / EMBEDDING_BATCH);
      bursts.set(samples.data.subarray(first * cols, (first + count) * cols));
      const outputs = await run({ bursts: bursts.subarray(0, steps * EMBEDDING_BATCH * cols) }, steps);
      for (const [name, matrix] of Object.entries(embedding)) {
        matrix.data.set(outputs[name].subarray(0, count * matrix.cols), first * matrix.cols);
      }
    }
    return embedding;
  }
  return { spec, workload, embed };
}

/** Runs the model in inference mode on any number of bursts. */
export async function embedBursts(engine: Engine, model: Model, samples: Matrix): Promise<Embedding> {
  const { spec, workload, embed } = prepareInference(engine, model);
  checkSamples(spec, samples);
  const weights = inferenceWeights(model);
  return withProgram(engine, workload, async (program) => {
    await program.setState({ weights });
    return embed(samples, (inputs, steps) => program.run(inputs, steps), workload.stepsPerCall);
  });
}
