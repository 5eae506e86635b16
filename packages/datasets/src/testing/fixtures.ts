import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { afterAll } from '@jest/globals';
import { InputError } from '@radioprint/core';
import { openRecordings } from '../index.js';

export const fixture = (name) => fileURLToPath(new URL(`../../fixtures/files/${name}`, import.meta.url));

/** What most fixtures hold: 3 transmitters × 8 bursts × 32 samples. */
export const COUNTS = JSON.parse(readFileSync(fixture('counts.json'), 'utf8'));
export const SAMPLES = COUNTS.map((count) => count / 128);
export const repeatEach = (values, times) => values.flatMap((value) => Array(times).fill(value));
export const TRANSMITTERS = repeatEach(['tx1', 'tx2', 'tx10'], 8);

/** Gives a function that names a file in a folder that lasts for this test file, and writes it if given content. */
export function scratchFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'radioprint-datasets-'));
  afterAll(() => rmSync(folder, { recursive: true }));
  return (name, content?) => {
    const path = join(folder, name);
    mkdirSync(dirname(path), { recursive: true });
    if (content !== undefined) writeFileSync(path, content);
    return path;
  };
}

/** An import, gathered into plain arrays. */
export async function load(paths, options = {}) {
  const source = await openRecordings([paths].flat(), options);
  const batches = [];
  for await (const batch of source.batches()) batches.push(batch);
  const names = Object.keys(batches[0]?.columns ?? {});
  return {
    shape: source.shape,
    samples: batches.flatMap((batch) => Array.from(batch.samples)),
    transmitters: batches.flatMap((batch) => batch.transmitters),
    columns: Object.fromEntries(names.map((name) => [name, batches.flatMap((batch) => batch.columns[name])])),
    notes: source.notes.join('\n'),
  };
}

/** The message of the InputError that `attempt` ends in. */
export async function refusal(attempt) {
  const outcome = await attempt.then(
    () => new Error('The input was accepted.'),
    (error) => error,
  );
  if (outcome instanceof InputError) return outcome.message;
  throw outcome;
}

/** A cf32 capture whose sample n is (n, -n), so that a window shows where it came from. */
export const ramp = (samples, first = 0) =>
  new Float32Array(2 * samples).map((_, i) => (i % 2 ? -1 : 1) * (first + (i >> 1)));

/** A .npy header, to put before data or before nothing. */
export function npyHeader(descr, shape, fortran = false) {
  const text = `{'descr': '${descr}', 'fortran_order': ${fortran ? 'True' : 'False'}, 'shape': (${shape.join(', ')},), }`;
  return Buffer.from(`\x93NUMPY\x01\x00\xf6\x00${text.padEnd(245)}\n`, 'latin1');
}

export const npy = (descr, shape, values, fortran = false) =>
  Buffer.concat([npyHeader(descr, shape, fortran), Buffer.from(values.buffer)]);
