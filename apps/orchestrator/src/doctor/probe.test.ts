import { expect, test } from '@jest/globals';
import { runProbe } from './probe.js';

const program = new URL('./testing/fake-probe.mjs', import.meta.url);
const probe = (BEHAVIOUR, limitMs) => runProbe(program, { engine: 'onnx', device: 'cuda' }, { BEHAVIOUR }, limitMs);

test.each([
  ['crash', undefined, /crashed with SIGKILL.*driver fault/],
  ['crash on exit', undefined, /crashed with exit code 3/],
  ['silent', undefined, /exit code 0/],
  ['hang', 200, /no progress for 0.2 s/],
])('%s is a finding', async (behaviour, limitMs, message) => {
  expect(await probe(behaviour, limitMs)).toEqual({ kind: 'failed', message: expect.stringMatching(message) });
});

test('a slow device is given time for as long as it makes progress', async () => {
  expect(await probe('slow', 2000)).toEqual({ kind: 'unavailable', message: 'onnx cuda' });
});
