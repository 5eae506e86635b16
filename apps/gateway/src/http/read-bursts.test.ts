import { expect, test } from '@jest/globals';
import { InputError } from '@radioprint/core';
import * as fc from 'fast-check';
import { readSentBursts } from './read-bursts.js';

const SHAPE = [2, 3, 2];
const read = (burst) => [...readSentBursts([burst], SHAPE, () => 'burst').data];
const chunks = (items, size) =>
  Array.from({ length: items.length / size }, (_, i) => items.slice(i * size, (i + 1) * size));
const base64 = (values) => new Uint8Array(Float32Array.from(values).buffer).toBase64();
const sound = fc.array(fc.integer({ min: 1, max: 1e6 }), { minLength: 12, maxLength: 12 });

test('the three spellings give the same burst', async () => {
  const property = fc.property(sound, (values) => {
    for (const burst of [values, chunks(chunks(values, 2), 3), base64(values)]) expect(read(burst)).toEqual(values);
  });
  await fc.assert(property, { seed: 1 });
});

test('one unsound value, or any other JSON, is refused', async () => {
  const unsound = fc.constantFrom(NaN, Infinity, -1e39, 1e20, null, '1', true, [1], {});
  const property = fc.property(
    sound,
    fc.nat(11),
    unsound,
    fc.jsonValue({ maxDepth: 2 }),
    (values, at, value, other) => {
      const spoilt = values.with(at, value);
      const bursts = [spoilt, chunks(chunks(spoilt, 2), 3), other, values.slice(1), chunks(chunks(values, 3), 2)];
      bursts.push(base64([...values, 1]), base64(values.slice(1)), `${base64(values)}!`, base64(values.with(at, NaN)));
      bursts.push(...[1e-60, 1e-44, 1e-25].map((faint) => values.map(() => faint)));
      for (const burst of bursts) expect(() => read(burst)).toThrow(InputError);
    },
  );
  await fc.assert(property, { seed: 1 });
});
