import { expect, test } from '@jest/globals';
import { Random, unitVector } from '@radioprint/core';
import { fingerprinter } from './fingerprints.js';
import { Judge } from './judge.js';
import { Neighbours } from './neighbours.js';

const random = new Random(['judge']);
/** Round an angle, in the first two of eight dimensions. */
const near = (angle, count, spread) =>
  Array.from({ length: count }, () =>
    unitVector(
      Float32Array.of(Math.cos(angle), Math.sin(angle), 0, 0, 0, 0, 0, 0).map(
        (x) => x + random.uniform(-spread, spread),
      ),
    ),
  );
const SAYS_KEPT = {
  accepted: true,
  identity: 'kept',
  nearest: 'kept',
  reason: null,
  score: 0,
  model: 'network',
  version: 1,
};

/** The reasons given to bursts at an angle, when the network takes them all for the radio at 0. */
async function withRevokedAt(revokedAngle, spread) {
  const neighbours = new Neighbours(8);
  const [kept, gone] = [
    { name: 'kept', heldOut: near(0, 60, spread) },
    { name: 'gone', heldOut: near(revokedAngle, 60, spread) },
  ];
  await neighbours.add(kept, near(0, 100, spread));
  await neighbours.add(gone, near(revokedAngle, 100, spread));
  const judge = new Judge(neighbours, {
    enrolled: new Map(Object.entries({ kept, gone })),
    revoked: new Set([gone]),
    outliers: [],
  });
  const reasonsAt = (angle) =>
    near(angle, 100, spread).map((fingerprint) => judge.decide(SAYS_KEPT, fingerprint).reason);
  return { reasonsAt, cost: (await judge.guardCosts()).get('kept') };
}

test('a revoked radio that the network misnames is stopped, with a margin', async () => {
  const { reasonsAt } = await withRevokedAt(1, 0.02);
  expect(new Set(reasonsAt(0))).toEqual(new Set([null]));
  for (const angle of [0.42, 1]) expect(new Set(reasonsAt(angle))).toEqual(new Set(['near-revoked']));
});

test('the margin does not shut out a radio that resembles the revoked one', async () => {
  const { reasonsAt } = await withRevokedAt(0.3, 0.1);
  expect(reasonsAt(0).filter((reason) => reason === null).length).toBeGreaterThan(85);
  expect(reasonsAt(0.3)).not.toContain(null);
});

test('a radio that cannot be told from the revoked one is shut out with it, and that is reported', async () => {
  const { reasonsAt, cost } = await withRevokedAt(0.03, 0.1);
  expect(reasonsAt(0.03)).not.toContain(null);
  expect(cost).toBe(1);
});

test('folding long features keeps their distances', () => {
  const { of, dimensions } = fingerprinter(8192);
  const [a, b] = [0, 1].map(() => unitVector(Float32Array.from({ length: 8192 }, () => random.uniform(0, 1))));
  const distance = (x, y) => Math.hypot(...x.map((value, i) => value - y[i]));
  expect(dimensions).toBe(256);
  expect(Math.abs(distance(of(a), of(b)) / distance(a, b) - 1)).toBeLessThan(0.2);
  expect(of(new Float32Array(8192))).toBeUndefined();
});
