import { expect, jest, test } from '@jest/globals';
import { poll } from './poll.js';

test('a signal ends the wait for the next read', async () => {
  const stop = new AbortController();
  const read = jest.fn(async () => void process.nextTick(() => stop.abort()));
  const judge = () => (read.mock.calls.length > 1 ? 'stopped' : undefined);
  const nextTurn = new Promise((resolve) => setImmediate(resolve, 'still waiting'));
  expect(await Promise.race([poll(undefined, 5000, read, judge, stop.signal), nextTurn])).toBe('stopped');
});
