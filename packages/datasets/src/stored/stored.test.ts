import { createHash } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { openDataset, writeDataset } from '../index.js';
import { fixture, refusal, scratchFolder } from '../testing/fixtures.js';

const scratch = scratchFolder();
const sourceOf = (...batches) => ({ shape: [1, 2], batches: () => batches });
const batch = (samples, transmitters, columns = {}) => ({ samples: Float32Array.from(samples), transmitters, columns });
const valuesOf = ({ values, codes }) => Array.from(codes, (code) => values[code]);

test('what is written is read back, and the hash ignores where batches end and the order of columns', async () => {
  const row = fc.tuple(
    fc.float({ noNaN: true, noDefaultInfinity: true }),
    fc.string({ unit: 'binary', maxLength: 3 }),
    fc.string(),
  );
  const property = fc.property(
    fc.array(row, { minLength: 1 }),
    fc.nat(),
    fc.array(fc.nat()),
    async (rows, at, picks) => {
      const batchOf = (part, names) =>
        batch(
          part.flatMap(([x]) => [x, -x]),
          part.map(([, name]) => name),
          Object.fromEntries(names.map((name) => [name, part.map(([, , value]) => value)])),
        );
      const cut = at % rows.length;
      const whole = await writeDataset(sourceOf(batchOf(rows, ['__proto__', 'day'])), scratch('whole'));
      const parts = [batchOf(rows.slice(0, cut), ['day', '__proto__']), batchOf(rows.slice(cut), ['day', '__proto__'])];
      expect(await writeDataset(sourceOf(...parts), scratch('parts'))).toEqual(whole);
      const file = readFileSync(scratch('whole'));
      expect(whole).toEqual({ hash: createHash('sha256').update(file).digest('hex'), bytes: file.length });

      const dataset = openDataset(scratch('whole'));
      const indices = picks.map((pick) => pick % rows.length);
      expect(Array.from(dataset.read(indices).data)).toEqual(indices.flatMap((i) => [rows[i][0], -rows[i][0]]));
      expect(valuesOf(dataset.transmitters)).toEqual(rows.map(([, name]) => name));
      expect(valuesOf(dataset.columns['__proto__'])).toEqual(rows.map(([, , value]) => value));
      dataset.close();
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 50 });
});

const RELEASED = fixture('../version-1.dataset');

test('a file in format 1 still opens, and is still what is written', async () => {
  const dataset = openDataset(RELEASED);
  expect(dataset).toMatchObject({ shape: [1, 2], bursts: 3, transmitters: { values: ['tx2', 'tx10'] } });
  expect(Array.from(dataset.read([2, 0, 1]).data)).toEqual([5, 6, 1, 2, 3, 4]);
  expect(() => dataset.read([2, 3])).toThrow(RangeError);
  expect(() => dataset.read([-1])).toThrow(RangeError);
  dataset.close();
  expect(() => dataset.read([0])).toThrow(/closed/);

  await writeDataset(
    sourceOf(batch([1, 2, 3, 4, 5, 6], ['tx10', 'tx2', 'tx10'], { day: ['a', 'a', 'b'] })),
    scratch('again'),
  );
  expect(readFileSync(scratch('again')).equals(readFileSync(RELEASED))).toBe(true);
});

test('a truncated, foreign or newer file is refused', () => {
  const bytes = readFileSync(RELEASED);
  for (let size = 0; size < bytes.length; size++) {
    expect(() => openDataset(scratch('cut', bytes.subarray(0, size)))).toThrow(/cut short|not a stored/);
  }
  expect(() => openDataset(fixture('numpy/plain.npz'))).toThrow(/Import it first/);
  expect(() => openDataset(scratch('newer', Buffer.from(bytes).fill(2, 12, 13)))).toThrow(/format 2.*Upgrade/);
});

test.each([
  [[], /no bursts/],
  [[batch([1, 2], ['a']), batch([1, 2, 3, Infinity], ['a', 'b'])], /Burst 2 .*"b".* infinite/],
  [[batch([1, 2, 3], ['a'])], /3 values do not make 1 bursts/],
  [[batch([1, 2], ['a'], { day: [] })], /"day" has 0 values/],
  [[batch([1, 2], ['a'], { day: ['1'] }), batch([1, 2], ['a'], { night: ['1'] })], /same columns/],
])('a bad source leaves the earlier file as it was (%#)', async (batches, message) => {
  const path = scratch('failing/dataset', 'earlier');
  expect(await refusal(writeDataset(sourceOf(...batches), path))).toMatch(message);
  expect([readdirSync(dirname(path)), readFileSync(path, 'utf8')]).toEqual([['dataset'], 'earlier']);
});
