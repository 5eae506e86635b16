import { expect, test } from '@jest/globals';
import { describeWith } from '../../../testing/requirements.js';
import { interleave, median } from './benchmark.js';
import { withPython } from './python.js';

test('the median of an odd and of an even number of values', () => {
  expect([median([10, 1, 2]), median([10, 1, 2, 4])]).toEqual([2, 3]);
});

test('contenders take turns, and the warm-up does not count', async () => {
  const turns = [];
  const contender = (name, times) => () => (turns.push(name), times.shift());
  const medians = await interleave({ a: contender('a', [99, 1, 3]), b: contender('b', [99, 5, 7]) }, { rounds: 2 });
  expect({ medians, turns: turns.join('') }).toEqual({ medians: { a: 2, b: 6 }, turns: 'ababab' });
});

describeWith('RADIOPRINT_PYTHON', process.env.RADIOPRINT_PYTHON)('a Python peer', () => {
  test('that has ended fails the call, and does not hang it', () =>
    expect(withPython('serve.py', (peer) => peer.call('anything'))).rejects.toThrow('serve.py ended early'));
});
