import { expect, test } from '@jest/globals';
import { objectionTo } from './validation.js';

const card = (a, b, strangers, revoked = 0) => ({
  genuine: (a + b) / 2,
  strangers,
  revoked,
  byTransmitter: [
    { name: 'a', genuine: a },
    { name: 'b', genuine: b },
  ],
});

test.each([
  [card(1, 1, 0, 1), /revoked/],
  [card(1, 1, 0.45), /strangers/],
  [card(1, 0.3, 0), /"b"/],
  [card(0.7, 0.7, 0.3), /balanced/],
])('%j may not take over', (candidate, objection) => {
  expect(objectionTo(candidate, card(0.8, 0.8, 0.3))).toMatch(objection);
});

test('a candidate may give up genuine bursts to stop more strangers', () => {
  expect(objectionTo(card(0.7, 0.7, 0.05), card(0.8, 0.8, 0.3))).toBeUndefined();
  expect(objectionTo(card(0.8, 0.8, null), card(0.8, 0.8, null))).toBeUndefined();
});
