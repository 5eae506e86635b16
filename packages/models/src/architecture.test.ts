import { expect, test } from '@jest/globals';
import { checkNetworkFits, lossSchema, modelCost, networkSchema, trainingSchema } from './index.js';
import { smallSpec } from './testing/fixtures.js';

test("the CNN has the size of Huang et al.'s", () => {
  const cost = modelCost(smallSpec({ network: { kind: 'adsb-cnn' }, inputShape: [32, 32, 3], classes: 10 }));
  expect(cost).toEqual({
    parameters: 504_424 + 640,
    featureSize: 64,
    multiplyAdds: 784 * (750 + 900 + 900) + 7840 * 64 + 640,
  });
});

test('the ResNet at width 64 has 512 features, 1.75 M parameters and 80 M multiply-adds', () => {
  const cost = modelCost(smallSpec({ network: { kind: 'resnet1d', width: 64 }, inputShape: [1024, 2] }));
  expect([cost.featureSize, cost.parameters.toPrecision(3), cost.multiplyAdds.toPrecision(2)]).toEqual([
    512,
    '1.75e+6',
    '8.0e+7',
  ]);
});

test('a network that does not fit names the shape received, the shape wanted and the fix', () => {
  expect(() => checkNetworkFits({ kind: 'adsb-cnn' }, [90, 2])).toThrow(/adsb-cnn.*\[90, 2\].*\[32, 32, 3\].*resnet1d/);
  expect(() => checkNetworkFits({ kind: 'resnet1d', width: 8 }, [32, 32, 3])).toThrow(
    /resnet1d.*\[32, 32, 3\].*\[samples, 2\].*adsb-cnn/,
  );
  expect(() => checkNetworkFits({ kind: 'resnet1d', width: 8 }, [0, 2])).toThrow('whole number from 1 up');
});

test("the defaults are the paper's", () => {
  expect([
    networkSchema.parse({ kind: 'resnet1d' }),
    lossSchema.parse({ kind: 'aam' }),
    lossSchema.parse({ kind: 'asoftmax' }),
    trainingSchema.parse({}),
  ]).toEqual([
    { kind: 'resnet1d', width: 64 },
    { kind: 'aam', s: 3, m: 1 },
    { kind: 'asoftmax', s: 1 },
    { epochs: 100, batch: 128, learningRate: 1e-4, schedule: 'constant' },
  ]);
});

test.each([
  { kind: 'aam', m: 30 },
  { kind: 'softmax', s: 1 },
  { kind: 'asoftmax', s: 0 },
])('%j is refused', (loss) => {
  expect(lossSchema.safeParse(loss).success).toBe(false);
});
