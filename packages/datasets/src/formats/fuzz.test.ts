import { copyFileSync, readdirSync, readFileSync, existsSync } from 'node:fs';
import { basename } from 'node:path';
import { expect, test } from '@jest/globals';
import { InputError, Random } from '@radioprint/core';
import { openRecordings } from '../index.js';
import { fixture, scratchFolder } from '../testing/fixtures.js';

const scratch = scratchFolder();
const ROUNDS = Number(process.env.RADIOPRINT_FUZZ_ROUNDS ?? 100);
const EXTREMES = [0, 1, 2, 0x7f, 0xff, 0xffff, 0x7fffffff, 0x80000000, 0xffffffff];
const TOKENS = ['-1', '0', '1e99', '99999999999', 'null', '[]', '()', '"', "'", ',', '{', '\n'];

/** Structure lies mostly near the two ends of a file, and samples in between. */
function mutate(original, random) {
  let bytes = Buffer.from(original);
  for (let edits = 1 + random.integer(3); edits > 0 && bytes.length > 8; edits--) {
    const near = random.integer(Math.min(bytes.length - 4, 400));
    const at = [near, bytes.length - 5 - near, random.integer(bytes.length - 4)][random.integer(3)];
    const splice = (length, inserted) => Buffer.concat([bytes.subarray(0, at), inserted, bytes.subarray(at + length)]);
    const kind = random.integer(10);
    if (kind < 3) bytes[at] = random.integer(256);
    else if (kind < 5) bytes[at] ^= 1 << random.integer(8);
    else if (kind < 7) bytes.writeUInt32LE(EXTREMES[random.integer(EXTREMES.length)], at - (at % 4));
    else if (kind < 9) bytes = splice(random.integer(4), Buffer.from(TOKENS[random.integer(TOKENS.length)]));
    else bytes = bytes.subarray(0, at);
  }
  return bytes;
}

async function valuesRead(path) {
  let values = 0;
  for await (const batch of (await openRecordings([path], { allowUnlabelled: true })).batches())
    values += batch.samples.length;
  return values;
}

const openFiles = () => (existsSync('/proc/self/fd') ? readdirSync('/proc/self/fd').length : 0);

test.each([
  'numpy/samples.npy',
  'numpy/records.npy',
  'numpy/dict.npy',
  'numpy/plain.npz',
  'numpy/parts.npz',
  'pickle/protocol2.pkl',
  'pickle/protocol5.pkl',
  'pickle/list-of-dicts.pkl',
  'pickle/records.pkl',
  'standard/wisig.pkl',
  'mat/v4.mat',
  'mat/v5.mat',
  'mat/v5-big-endian.mat',
  'mat/v5-struct-array.mat',
  'sigmf/archive.sigmf',
  'sigmf/headers.sigmf-meta',
  'wav/tx2.wav',
])(
  'damage to %s ends in bursts or an InputError, with every file closed',
  async (name) => {
    copyFileSync(fixture('sigmf/headers.dat'), scratch('headers.dat'));
    const original = readFileSync(fixture(name));
    const before = openFiles();
    let refused = 0;
    for (let round = 0; round < ROUNDS; round++) {
      const path = scratch(basename(name), mutate(original, new Random(['fuzz', name, round])));
      try {
        expect(await valuesRead(path)).toBeLessThan(4 * original.length);
      } catch (error) {
        if (!(error instanceof InputError)) throw new Error(`Round ${round}: ${error.stack}`, { cause: error });
        refused++;
      }
    }
    expect(refused).toBeGreaterThan(ROUNDS / 20);
    expect(openFiles()).toBeLessThanOrEqual(before);
  },
  400 * ROUNDS,
);
