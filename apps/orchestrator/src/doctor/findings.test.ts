import { expect, test } from '@jest/globals';
import { judge } from './findings.js';

const gpu = { engine: 'onnx', device: 'cuda' };
const trained = (changes = {}) => ({
  kind: 'trained',
  runtime: 'runtime 1',
  trials: [{ network: 'net', losses: [2, 1.5, 1], features: [3, 4], stepMs: 30, ...changes }],
});

test('a device that agrees with the CPU is ok, with its speed and gaps', () => {
  const finding = judge(gpu, trained({ losses: [2, 1.5, 1.0005], features: [3, 4.05], stepMs: 3 }), trained());
  expect(finding.status).toBe('ok');
  const gaps = { lossGap: expect.closeTo(0.0005, 9), featureGap: expect.closeTo(0.01, 9) };
  expect(finding.networks).toEqual([{ network: 'net', stepMs: 3, speedup: 10, ...gaps }]);
});

test.each([
  [{ losses: [2, 1.8, 1] }, /disagrees/],
  [{ losses: [2, NaN, 1] }, /disagrees/],
  [{ features: [4, 3] }, /disagrees/],
  [{ features: [3, NaN] }, /disagrees/],
  [{ losses: [2, 2, 2] }, /did not learn/],
  [{ losses: [2, NaN] }, /did not learn/],
])('%j fails', (changes, message) => {
  const finding = judge(gpu, trained(changes), trained());
  expect(finding).toMatchObject({ status: 'failed', message: expect.stringMatching(message) });
});

test('nothing is ok without a CPU result to check it against', () => {
  expect(judge(gpu, trained(), { kind: 'failed', message: 'crash' }).status).toBe('failed');
});

test('an absent device is missing, but an installed engine that cannot use the CPU has failed', () => {
  const unavailable = { kind: 'unavailable', message: 'the fix' };
  expect(judge(gpu, unavailable, trained())).toMatchObject({ status: 'missing', message: 'the fix' });
  expect(judge({ engine: 'tensorflow', device: 'cpu' }, unavailable, trained()).status).toBe('failed');
});
