import { createMatrix, InputError, type Matrix } from '@radioprint/core';
import type { Engine } from '@radioprint/engine';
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
const BATCH = 32;

/** Runs the model in inference mode on any number of bursts. */
export async function embedBursts(engine: Engine, model: Model, samples: Matrix): Promise<Embedding> {
  const spec = parseModelSpec(model.spec);
  const architecture = architectureOf(spec);
  checkSamples(spec, samples);
  const weights = packWeights([...architecture.parameters, ...architecture.statistics], model.weights);
  for (let i = 0; i < weights.length; i++) {
    if (!Number.isFinite(weights[i]))
      throw new InputError(
        'The model has weights that are not finite: its training diverged. Train it again with a lower learning rate.',
      );
  }

  const { rows, cols } = samples;
  const embedding = {
    features: createMatrix(rows, architecture.featureSize),
    logits: createMatrix(rows, spec.classes),
    ...(spec.jointOva && { ovaLogits: createMatrix(rows, spec.classes) }),
  };
  const workload = workloadOf(engine, architecture, { kind: 'infer', spec, batch: BATCH });
  const rowsPerCall = BATCH * Math.min(workload.stepsPerCall, Math.ceil(rows / BATCH));
  const bursts = new Float32Array(rowsPerCall * cols);

  await withProgram(engine, workload, async (program) => {
    await program.setState({ weights });
    for (let first = 0; first < rows; first += rowsPerCall) {
      const count = Math.min(rowsPerCall, rows - first);
      const steps = Math.ceil(count / BATCH);
      bursts.set(samples.data.subarray(first * cols, (first + count) * cols));
      const outputs = await program.run({ bursts: bursts.subarray(0, steps * BATCH * cols) }, steps);
      for (const [name, matrix] of Object.entries(embedding)) {
        matrix.data.set(outputs[name].subarray(0, count * matrix.cols), first * matrix.cols);
      }
    }
  });
  return embedding;
}
