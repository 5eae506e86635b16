import { InputError, type Matrix } from '@radioprint/core';
import { sizeOf } from '@radioprint/engine';
import { countValues, type Architecture, type ModelSpec } from './architecture.js';
import type { ProgramRequest } from './program-cache.js';
import { inferenceProgram, trainingProgram } from './programs.js';

/** Forward multiply-adds in one call to the engine, which blocks the event loop: about a tenth of a second of a core. */
const WORK_PER_CALL = 1.5e9;
/** Each value that is written and read back takes about as long as this many multiply-adds. */
const WORK_PER_VALUE = 30;
const MOST_STEPS_PER_CALL = 64;

/** Which program does a job, and how many steps to give it at once. That depends on shapes alone, never on a clock. */
export function workloadOf(
  job: 'train' | 'infer',
  spec: ModelSpec,
  architecture: Architecture,
  batch: number,
): ProgramRequest & { stepsPerCall: number } {
  const [values, parameters] = [batch * architecture.activations, countValues(architecture.parameters)];
  const work = batch * architecture.multiplyAdds + WORK_PER_VALUE * (values + parameters);
  return {
    key: JSON.stringify([job, spec, batch]),
    bytes: 4 * (job === 'train' ? 4 * values + 20 * parameters : values + 6 * parameters),
    define: () => (job === 'train' ? trainingProgram : inferenceProgram)(spec, batch),
    stepsPerCall: Math.min(Math.ceil(WORK_PER_CALL / work), MOST_STEPS_PER_CALL),
  };
}

/** A ReLU can turn NaN into 0, after which a broken burst would look like a sound one. So none gets in. */
export function checkSamples({ inputShape }: ModelSpec, { data, rows, cols }: Matrix): void {
  if (cols !== sizeOf(inputShape) || data.length !== rows * cols) {
    throw new InputError(
      `The model takes bursts of shape [${inputShape.join(', ')}], which is ${sizeOf(inputShape)} values a row, ` +
        `but was given ${rows} rows of ${cols} in ${data.length} values.`,
    );
  }
  for (let i = 0; i < data.length; i++) {
    if (data[i] - data[i] !== 0)
      throw new InputError(`Burst ${Math.floor(i / cols)} holds ${data[i]}. Remove or repair it.`);
  }
}
