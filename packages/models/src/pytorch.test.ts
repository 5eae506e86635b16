// Holds the papers' networks to PyTorch in float64: see reference/write_fixture.py.
import { describe, expect, test } from '@jest/globals';
import { createEngine, sizeOf } from '@radioprint/engine';
import { adamCoefficients } from './adam.js';
import { architectureOf } from './architecture.js';
import { embedBursts } from './embed.js';
import { maskInput, trainingProgram } from './programs.js';
import { scheduled, trainingSchema } from './schedule.js';
import { largestError, readFixture } from './testing/fixtures.js';
import { packWeights, unpackWeights } from './weights.js';

const fixture = readFixture('pytorch.json');
const engine = await createEngine();
const settingsAt = (step) =>
  scheduled(trainingSchema.parse({ learningRate: fixture.peak, schedule: 'one-cycle' }), step, fixture.schedule.length);

const pattern = (count, salt) =>
  new Int32Array(count).map((_, at) => {
    const i = at + 1009 * salt;
    return ((((i % 65521) * ((i % 251) + 7919)) % 65521) * ((i % 65521) + 31)) % 65521;
  });
const centred = (shape, salt) => new Float32Array(pattern(sizeOf(shape), salt)).map((value) => (value - 32760) / 32768);

function patternedWeights(specs) {
  const entries = specs
    .toSorted((a, b) => (a.name < b.name ? -1 : 1))
    .map(({ name, shape }, salt) => {
      const [scale, shift] = [name === 'dense.weight' ? 1 / 64 : 1 / 8, Number(/norm\.weight|running_var/.test(name))];
      return [name, { shape, data: centred(shape, salt).map((value) => value * scale + shift) }];
    });
  return Object.fromEntries(entries);
}

/** The names of the tensors whose sampled values or root mean square differ by more than `tolerance(their scale)`. */
function mismatches(actual, expected, tolerance: (scale: number, name: string) => number) {
  expect(Object.keys(actual).sort()).toEqual(Object.keys(expected).sort());
  return Object.entries<number[]>(expected).flatMap(([name, summary]) => {
    const { data } = actual[name];
    const samples = summary.length - 1;
    const picked = summary.slice(1).map((_, i) => data[Math.floor((i * data.length) / samples)]);
    const error = largestError(
      [...picked, Math.sqrt(data.reduce((sum, value) => sum + value * value, 0) / data.length)],
      summary,
    );
    return error <= tolerance(summary[samples], name)
      ? []
      : [`${name} is off by ${error} at a scale of ${summary[samples]}`];
  });
}

test("one-cycle is PyTorch's OneCycleLR", () => {
  const actual = fixture.schedule.flatMap((_, step) => Object.values(settingsAt(step)));
  expect(largestError(actual, fixture.schedule.flatMap(Object.values))).toBeLessThan(1e-15);
});

describe.each(fixture.cases)('$spec.network with $spec.loss at batch $batch', ({ spec, batch, ...expected }) => {
  const { parameters, statistics, masks } = architectureOf(spec);
  const weights = patternedWeights([...parameters, ...statistics]);
  const bursts = (step) => centred([batch, ...spec.inputShape], 100 + step);

  test('inference', async () => {
    const { features, logits } = await embedBursts(
      engine,
      { spec, weights },
      { data: bursts(0), rows: batch, cols: sizeOf(spec.inputShape) },
    );
    expect(mismatches({ features, logits }, expected.inference, (scale) => 2e-5 * scale)).toEqual([]);
  });

  test('gradients, and the losses, weights and running statistics after steps of Adam', async () => {
    const program = await engine.compile(trainingProgram(spec, batch));
    await program.setState({
      parameters: packWeights(parameters, weights),
      statistics: packWeights(statistics, weights),
    });
    const targets = new Float32Array(batch * spec.classes).map((_, i) =>
      Number(i % spec.classes === Math.floor(i / spec.classes) % spec.classes),
    );
    const states = [];
    for (const [step, expectedLoss] of expected.losses.entries()) {
      const bits = Object.entries(masks).map(([name, size]) => [
        maskInput(name),
        pattern((size * batch) / 8, 200 + step).map((value) => value & 255),
      ]);
      const adam = Float32Array.from(adamCoefficients(settingsAt(step), step));
      const { loss } = await program.run({ bursts: bursts(step), targets, adam, ...Object.fromEntries(bits) });
      expect(loss[0] / expectedLoss).toBeCloseTo(1, 4);
      states.push(await program.getState());
    }
    await program.dispose();

    // A bias before batch normalisation has no gradient. Adam magnifies its rounding noise into whole steps.
    const followsNoise = (name) =>
      (spec.network.kind === 'residual'
        ? /conv\d\.(bias|norm\.running_mean)/
        : /^conv1\.(bias|norm\.running_mean)/
      ).test(name);
    const gradients = unpackWeights(
      parameters,
      states[0].firstMoment.map((moment) => moment / (1 - settingsAt(0).beta1)),
    );
    expect(
      mismatches(gradients, expected.gradients, (scale, name) => (followsNoise(name) ? 1e-5 : 1e-4 * scale)),
    ).toEqual([]);
    const { parameters: learned, statistics: running } = states.at(-1);
    const final = { ...unpackWeights(parameters, learned), ...unpackWeights(statistics, running) };
    expect(mismatches(final, expected.weights, (_, name) => fixture.peak * (followsNoise(name) ? 2 : 0.01))).toEqual(
      [],
    );
  });
});
