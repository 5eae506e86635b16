import { mapValues, type Engine } from '@radioprint/engine';
import { architectureOf } from './architecture.js';
import type { Embedding } from './embed.js';
import type { Model } from './weights.js';

/** Lends `use` the model, compiled for single bursts. Its results differ from `embedBursts`' by rounding. */
export async function oneAtATime<Result>(
  engine: Engine,
  { spec, weights }: Model,
  use: (embed: (burst: Float32Array) => Promise<Embedding>) => Promise<Result>,
): Promise<Result> {
  const architecture = architectureOf(spec);
  const program = await engine.compile({
    // Unpacked, since cutting up one long vector would take longer than a single burst does.
    state: mapValues(weights, ({ shape }) => ({ shape })),
    inputs: { burst: { shape: [1, ...spec.inputShape] } },
    step: (tf, state, { burst }) => ({ outputs: architecture.forward({ tf, weights: state }, burst) }),
  });
  try {
    await program.setState(mapValues(weights, ({ data }) => data));
    return await use(async (burst) => {
      const outputs = await program.run({ burst });
      return mapValues(outputs, (data) => ({ data, rows: 1, cols: data.length })) as unknown as Embedding;
    });
  } finally {
    await program.dispose();
  }
}
