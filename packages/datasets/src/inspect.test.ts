import { expect, test } from '@jest/globals';
import { Random } from '@radioprint/core';
import { inspectDataset, openDataset, openRecordings, writeDataset } from './index.js';
import { fixture, repeatEach, SAMPLES, scratchFolder } from './testing/fixtures.js';

const scratch = scratchFolder();

async function inspect(source) {
  await writeDataset(source, scratch('dataset'));
  const dataset = openDataset(scratch('dataset'));
  const summary = inspectDataset(dataset);
  dataset.close();
  return summary;
}

/** 60 bursts of noise from two transmitters on two days, after `spoil` has had its way with them. */
async function warningsAfter(spoil) {
  const random = new Random(['inspect']);
  const samples = new Float32Array(60 * 64).map(() => random.normal());
  const batch = {
    samples,
    transmitters: repeatEach(['a', 'b'], 30),
    columns: { day: Array(30).fill(['1', '2']).flat() },
  };
  spoil(batch);
  return (await inspect({ shape: [32, 2], batches: () => [batch] })).warnings;
}

test('counts and mean power', async () => {
  expect(await inspect(await openRecordings([fixture('manifest.csv')]))).toMatchObject({
    bursts: 24,
    samples: 32,
    transmitters: { tx1: 8, tx2: 8, tx10: 8 },
    meanPower: SAMPLES.reduce((sum, value) => sum + value ** 2, 0) / (24 * 32),
    columns: { day: { mon: 12, tue: 12 } },
  });
});

test('a column with a value for each of many bursts is named, not listed', async () => {
  const times = Array.from({ length: 10_001 }, (_, i) => String(i));
  const batch = { samples: Float32Array.from(times), transmitters: times.map(() => 'a'), columns: { time: times } };
  const { columns, warnings } = await inspect({ shape: [1], batches: () => [batch] });
  expect([columns, warnings.at(-1)]).toEqual([{}, 'The column time has 10001 values, too many to list.']);
});

test('sound data draws no warning', async () => expect(await warningsAfter(() => {})).toEqual([]));

test.each([
  [
    ({ samples }) => samples.copyWithin(64 * 40, 0, 128),
    /^2 duplicate bursts, 2 of them under another .*burst 40 repeats burst 0/,
  ],
  [({ samples }) => samples.fill(0, 64, 192), /^2 all-zero bursts/],
  [
    ({ samples }) => samples.set(samples.map((value) => Math.max(-1, Math.min(1, value)))),
    /^Clipping in 60 of 60 bursts/,
  ],
  [({ samples }) => samples.fill(1e30, 0, 1), /datatype/],
  [({ columns }) => columns.day.fill('1', 30), /^Seen with one day only: b\./],
  [({ transmitters }) => transmitters.fill('c', 0, 4), /^Fewer than 20 bursts.* c \(4\)/],
  [({ transmitters }) => transmitters.fill('a'), /one transmitter only/],
])('one fault draws one warning (%#)', async (spoil, warning) => {
  expect(await warningsAfter(spoil)).toEqual([expect.stringMatching(warning)]);
});
