import { expect, test } from '@jest/globals';
import { Random } from '@radioprint/core';
import * as fc from 'fast-check';
import { gaussian } from '../testing/data.js';
import { Hyperplanes } from './hyperplanes.js';
import { ProbeSequence } from './probe-sequence.js';

test('every other bucket comes once, cheapest first, at the summed cost of its flips', async () => {
  await fc.assert(
    fc.property(fc.nat(), fc.integer({ min: 1, max: 3 }), fc.nat(6), (seed, tables, bits) => {
      const random = new Random([seed]);
      const planes = new Hyperplanes(10, tables, bits, random);
      const sequence = new ProbeSequence(planes);
      // An abandoned sequence must leave nothing behind.
      for (const most of [5, Infinity]) {
        planes.project(gaussian(random, 10), 0, new Float32Array(10));
        sequence.start();
        const seen = new Set();
        for (let given = 1, before = 0; given <= most && sequence.advance(); given++, before = sequence.cost) {
          const { table, code, cost, planeCosts } = sequence;
          const flips = code ^ planes.codes[table];
          const flipped = planeCosts.subarray(table * bits, (table + 1) * bits).filter((_, bit) => (flips >> bit) & 1);
          expect(cost).toBe(flipped.reduce((sum, part) => sum + part));
          expect(cost).toBeGreaterThanOrEqual(before);
          expect(seen.add(`${table} ${code}`).size).toBe(given);
        }
        expect(seen.size).toBe(Math.min(most, tables * (2 ** bits - 1)));
      }
    }),
    { seed: 1, numRuns: 40 },
  );
});
