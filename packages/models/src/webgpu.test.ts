import { expect, test } from '@jest/globals';
import { Random } from '@radioprint/core';
import { createEngine } from '@radioprint/engine';
import { describeWithVulkan } from '../../../testing/requirements.js';
import { embedBursts, releasePrograms, trainingSchema, trainModel } from './index.js';
import { largestError, smallSpec, tones } from './testing/fixtures.js';

describeWithVulkan('on WebGPU', () => {
  test.each([
    smallSpec({ jointOva: true }),
    smallSpec({ network: { kind: 'phase-free' } }),
    smallSpec({ network: { kind: 'adsb-cnn' }, inputShape: [32, 32, 3] }),
  ])('$network.kind trains and embeds as on the CPU, with no operator left to the CPU', async (spec) => {
    const data = tones(spec, 16);
    const training = trainingSchema.parse({ epochs: 2, batch: 8 });
    const results = [];
    for (const device of ['cpu', 'webgpu'] as const) {
      const engine = await createEngine({ device, wholeGraphOnDevice: true });
      const { model, curve } = await trainModel(engine, spec, data, { training, random: new Random([1]) });
      const { logits } = await embedBursts(engine, model, data.samples);
      results.push([...curve.map(({ loss }) => loss), ...logits.data]);
      await releasePrograms(engine);
    }
    expect(largestError(results[0], results[1])).toBeLessThan(2e-3);
  });

  test('a resumed training ends with the same bits', async () => {
    const engine = await createEngine({ device: 'webgpu' });
    const data = tones(smallSpec(), 16);
    const options = { training: trainingSchema.parse({ epochs: 2, batch: 8 }), random: new Random([1]) };
    const saved = [];
    const onCheckpoint = (bytes) => void saved.push(bytes);
    const whole = await trainModel(engine, smallSpec(), data, { ...options, checkpointEverySeconds: 0, onCheckpoint });
    expect(saved).toHaveLength(1);
    expect(await trainModel(engine, smallSpec(), data, { ...options, resumeFrom: saved[0] })).toEqual(whole);
    await releasePrograms(engine);
  });
});
