import { expect, test } from '@jest/globals';
import { Random } from '@radioprint/core';
import * as fc from 'fast-check';
import { BitColumns, countWords, MOST_COUNTED, PLANES_PER_STEP } from './bit-columns.js';

test('counts what counting bit by bit does, after a member is overwritten', async () => {
  const steps = fc.nat(MOST_COUNTED / PLANES_PER_STEP);
  await fc.assert(
    fc.property(fc.nat(), fc.integer({ min: 1, max: 100 }), steps, (seed, members, stepCount) => {
      const random = new Random([seed]);
      const columns = new BitColumns(160);
      const signatures = Array.from({ length: members }, () => new Int32Array(5).map(() => random.uint32()));
      signatures.forEach((signature, member) => columns.set(member, signature));
      const overwritten = random.integer(members);
      columns.copy(members - 1, overwritten);
      signatures[overwritten] = signatures[members - 1];

      // The query is the opposite of member 0, which so has the largest count there can be.
      const sideOf = (signature, plane) => (signatures[signature][plane >> 5] >> plane) & 1;
      const planes = [...random.permutation(160).subarray(0, stepCount * PLANES_PER_STEP)];
      const choices = Int32Array.from(planes, (plane) => 2 * plane + 1 - sideOf(0, plane));
      const counts = new Int32Array(countWords(members));
      columns.countDisagreements(members, choices, 0, choices.length, counts);
      const expected = signatures.map((_, m) => planes.filter((plane) => sideOf(m, plane) === sideOf(0, plane)).length);
      expect([...new Uint8Array(counts.buffer, 0, members)]).toEqual(expected);
    }),
    { seed: 1, numRuns: 50 },
  );
});
