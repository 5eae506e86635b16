import { readFileSync } from 'node:fs';
import { describe, expect, test } from '@jest/globals';
import { InputError } from '@radioprint/core';
import * as fc from 'fast-check';
import { Authenticator, loadIndex, LshIndex } from '../index.js';
import { fleet, rowsOf } from '../testing/data.js';

const fixture = (name) => readFileSync(new URL(`../fixtures/${name}`, import.meta.url));
const data = fleet(1, 3, 8);
const index = new LshIndex(8);
index.add(data.mixed(70));
const authenticator = Authenticator.fit({ authorized: { a: data.of(0, 20) } }, { dimensions: 4 });

describe.each([
  ['index', index.save(), loadIndex],
  ['authenticator', authenticator.save(), Authenticator.load],
])('a saved %s', (_, bytes, load) => {
  test('is refused when cut short or altered anywhere', async () => {
    await fc.assert(
      fc.property(fc.nat(bytes.length - 1), fc.integer({ min: 1, max: 255 }), (at, flips) => {
        expect(() => load(bytes.subarray(0, at))).toThrow(InputError);
        expect(() => load(bytes.with(at, bytes[at] ^ flips))).toThrow(InputError);
      }),
      { seed: 1, numRuns: 200 },
    );
    expect(() => load(bytes.subarray(0, 100))).toThrow(/damaged.*cut short/);
  });

  test('from a later release asks for an upgrade', () => {
    expect(() => load(bytes.with(8, 2))).toThrow(/format 2.*Upgrade/);
  });

  test('loads from any offset', () => {
    expect(load(Uint8Array.of(0, ...bytes).subarray(1)).save()).toEqual(bytes);
  });
});

test('other bytes are named for what they are', () => {
  expect(() => loadIndex(authenticator.save())).toThrow('This is a saved authenticator, not an index.');
  expect(() => loadIndex(new TextEncoder().encode('{"some": "json"}'))).toThrow(/not the bytes of a saved index/);
});

// The candidate counts depend on the hyperplanes that the seed gives, which are part of the format.
test.each(['plain', 'grouped'])('a %s authenticator saved in format 1 still decides as it did', (scheme) => {
  const loaded = Authenticator.load(fixture(`${scheme}-1.bin`));
  const decisions = rowsOf(fleet(1, 5, 12).mixed(8)).map((row) => {
    const { identity, reason, distance, candidates } = loaded.authenticate(row);
    return `${identity ?? reason} at ${distance.toFixed(4)} among ${candidates}`;
  });
  expect(decisions).toMatchSnapshot();
});
