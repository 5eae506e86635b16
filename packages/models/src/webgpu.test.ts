import { expect, test } from '@jest/globals';
import { Random } from '@radioprint/core';
import { createEngine } from '@radioprint/engine';
import { describeWith } from '../../../testing/requirements.js';
import { embedBursts, releasePrograms, trainingSchema, trainModel } from './index.js';
import { largestError, smallSpec, tones } from './testing/fixtures.js';

describeWith('a Vulkan driver in VK_ICD_FILENAMES', process.env.VK_ICD_FILENAMES)('on WebGPU', () => {
  test.each([smallSpec({ jointOva: true }), smallSpec({ network: { kind: 'adsb-cnn' }, inputShape: [32, 32, 3] })])(
    '$network.kind trains and embeds as on the CPU',
    async (spec) => {
      const data = tones(spec, 16);
      const training = trainingSchema.parse({ epochs: 2, batch: 8 });
      const results = [];
      for (const device of ['cpu', 'webgpu'] as const) {
        const engine = await createEngine({ device });
        const { model, curve } = await trainModel(engine, spec, data, { training, random: new Random([1]) });
        const { logits } = await embedBursts(engine, model, data.samples);
        results.push([...curve.map(({ loss }) => loss), ...logits.data]);
        await releasePrograms(engine);
      }
      expect(largestError(results[0], results[1])).toBeLessThan(2e-3);
    },
  );
});
