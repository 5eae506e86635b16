import { expect, test } from '@jest/globals';
import { matrixFromRows, Random, rowOf, stackMatrices, trainingThreshold } from '@radioprint/core';
import * as fc from 'fast-check';
import { Authenticator } from '../index.js';
import { distanceOf, fleet, rowsOf, shareOf } from '../testing/data.js';

const gateOf = (a, options = {}) => Authenticator.fit({ authorized: { a } }, options).gateOf('a');

test('the gate equals the percentile of all leave-one-out distances, at any scale', async () => {
  const shapes = [fc.integer({ min: 2, max: 130 }), fc.constantFrom(3, 70), fc.constantFrom(1e-30, 1, 1e30)];
  await fc.assert(
    fc.property(fc.nat(), ...shapes, (seed, count, dimensions, scale) => {
      const rows = rowsOf(fleet(seed, 2, dimensions).mixed(count)).map((row) => row.map((value) => scale * value));
      const nearest = (row) => Math.min(...rows.map((other) => (other === row ? Infinity : distanceOf(row, other))));
      const expected = trainingThreshold(Float64Array.from(rows, nearest).sort());
      expect(gateOf(matrixFromRows(rows), { vectors: 'raw' }) / expected).toBeCloseTo(1, 10);
    }),
    { seed: 1, numRuns: 12 },
  );
});

test('copies of a burst, louder ones too, do not shut the gate', () => {
  const data = fleet(1, 2, 48);
  const a = data.of(0, 60);
  const louder = { ...a, data: a.data.map((value) => 3 * value) };
  expect(gateOf(stackMatrices([a, a, louder]))).toBeCloseTo(gateOf(a), 1);
  const authenticator = Authenticator.fit({ authorized: { a } });
  authenticator.enrol('b', matrixFromRows(new Array(5).fill(rowOf(data.of(1, 1), 0))));
  expect(authenticator.gateOf('b')).toBe(gateOf(a));
});

test('calibrating on the enrolled bursts is refused', () => {
  const authorized = { a: fleet(1, 1, 48).of(0, 60) };
  const authenticator = Authenticator.fit({ authorized });
  expect(() => authenticator.calibrate(authorized, 0.1)).toThrow(/enrolled ones/);
  expect(authenticator.gateOf('a')).toBe(gateOf(authorized.a));
});

test('without a gate, the last outlier can be neither enrolled nor forgotten', () => {
  const data = fleet(1, 2, 48);
  const fingerprints = { authorized: { a: data.of(0, 9) }, outliers: { x: data.of(1, 9) } };
  const authenticator = Authenticator.fit(fingerprints, { gate: false });
  expect(() => authenticator.enrol('x', data.of(1, 9))).toThrow(/last known outlier/);
  expect(() => authenticator.forget('x')).toThrow(/last known outlier/);
  authenticator.revoke('a');
  authenticator.enrol('x', data.of(1, 9));
  expect(authenticator.authorized).toEqual(['x']);
});

test('mistakes that would pass unseen are named', () => {
  const a = matrixFromRows([
    [1, 0],
    [2, 0],
  ]);
  expect(() => Authenticator.fit({ authorized: { a }, outliers: new Map([['x', a]]) })).toThrow(
    /outliers must be a plain/,
  );
  expect(() => Authenticator.fit({ authorized: { a } }, { index: 'Exact' })).toThrow(/index is Exact/);
  expect(() => Authenticator.fit({ authorized: {}, dimensions: 2 }, { dimensions: 1 })).toThrow(/PCA needs/);
  const reduced = Authenticator.fit({ authorized: { a } }, { dimensions: 1, vectors: 'raw' });
  expect(() => reduced.authenticate(Float32Array.of(0, 1))).toThrow(/outside the axes/);
});

test('through a long life it decides as exact search does, and holds only what it should', () => {
  const names = ['__proto__', 'constructor', ...Array.from({ length: 18 }, (_, k) => `tx${k}`)];
  const [data, random] = [fleet(1, names.length, 48), new Random([1])];
  let both = [{}, 'exact'].map((index) => Authenticator.fit({ authorized: {}, dimensions: 48 }, { index }));
  const sizes = new Map();
  const agreements = [];
  for (let step = 0; step < 150; step++) {
    const k = random.integer(names.length);
    const change = ['enrol', 'enrol', 'enrol', 'revoke', 'forget'][random.integer(5)];
    const fingerprints = data.of(k, [1, 20, 80][random.integer(3)]);
    for (const authenticator of both) authenticator[change](names[k], fingerprints);
    if (change !== 'revoke') sizes.set(k, change === 'enrol' ? fingerprints.rows : 0);
    if (step % 40 === 39) both = both.map((authenticator) => Authenticator.load(authenticator.save()));
    for (const row of rowsOf(data.mixed(4))) {
      const [hashed, exact] = both.map((authenticator) => authenticator.authenticate(row).identity);
      expect([undefined, exact]).toContain(hashed);
      agreements.push(hashed === exact);
    }
  }
  expect(shareOf(agreements, Boolean)).toBeGreaterThan(0.98);
  expect(both[0].size).toBe([...sizes.values()].reduce((sum, size) => sum + size));
});
