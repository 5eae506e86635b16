import { createHash } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { describeWithShared, sharedPath } from '../../../../testing/requirements.js';
import { openArrays, readArray } from '../index.js';
import { fixture, load, refusal } from '../testing/fixtures.js';

/** From fixtures/digest_samples.py. */
const DIGESTS = JSON.parse(readFileSync(fixture('../sample-digests.json'), 'utf8'));
const DATATYPES = { 'adsb/modes1.bin': 'cu8', 'adsb/x-1.iq.raw': 'cu8', 'adsb/test_1641427457780.iq': 'ci16' };
const WITH_IQ = /^(adsb|ble|csi30|wifi)|raw\/|V16|iqengine|testcomplex/;
const sample = (name) => sharedPath(`data/${name}`);
const digest = (content) => createHash('sha256').update(content).digest('hex').slice(0, 16);
const tally = (names) =>
  Object.fromEntries([...new Set(names)].map((name) => [name, names.filter((other) => other === name).length]));

async function describe(variable) {
  if (variable.kind === 'text') return { sha256: digest((await variable.read()).join('\n')) };
  const values = (await readArray(variable)).map((value) => (value === value ? value : Infinity));
  return { shape: variable.shape, sha256: digest(values) };
}

describeWithShared("other people's files", () => {
  test('each has reference values', () => {
    const files = readdirSync(sample(''), { recursive: true }).filter((name) => /\.(?!md$|tsv$|csv$)[^.]+$/.test(name));
    expect(files.sort()).toEqual(Object.keys(DIGESTS).sort());
  });

  test.each(Object.keys(DIGESTS))('%s reads as NumPy, SciPy or h5py reads it', async (name) => {
    const file = await openArrays(sample(name), { datatype: DATATYPES[name] });
    const found = {};
    for (const variable of file.variables)
      if (variable.name in DIGESTS[name]) found[variable.name] = await describe(variable);
    file.close();
    expect(found).toEqual(DIGESTS[name]);
  });

  test.each(Object.keys(DIGESTS).filter((name) => !WITH_IQ.test(name)))(
    '%s is refused, with the reason',
    async (name) => {
      expect(await refusal(load(sample(name), { allowUnlabelled: true }))).toMatch(/holds no I\/Q/);
    },
  );

  test.each(Object.keys(DIGESTS).filter((name) => WITH_IQ.test(name)))('%s imports', async (name) => {
    const axes = name.startsWith('wifi') ? 'burst,sample' : undefined;
    const { samples } = await load(sample(name), {
      allowUnlabelled: true,
      datatype: DATATYPES[name],
      axes,
      length: 8,
      maxBursts: 1,
    });
    expect(samples.length).toBeGreaterThanOrEqual(16);
  });

  test('the labelled sets', async () => {
    const ble = await load(sample('ble-ucsd'), { labels: 'filename' });
    expect([ble.shape, tally(ble.transmitters)]).toEqual([[1170, 2], { devA: 10, devB: 10 }]);
    const wifi = await load(sample('wifi-preambles'), { labels: '{transmitter}_{position}', length: 8 });
    expect([tally(wifi.transmitters), Object.keys(wifi.columns)]).toEqual([
      { lenovo: 448, zen: 457 },
      ['recording', 'position'],
    ]);
    const options = { labelsFile: sample('formats/pickle/SL_labels.pkl'), axes: 'burst,interleaved' };
    const pair = await load(sample('formats/pickle/SL_iq_data.pkl'), options);
    expect([pair.shape, Object.values(tally(pair.transmitters))]).toEqual([[80, 2], Array(8).fill(100)]);
    const annotated = await load(sample('formats/sigmf/V16-beacon-NB-IoT-uplink.sigmf-meta'), {
      labels: 'comment',
      length: 640,
    });
    expect(annotated.transmitters).toHaveLength(19);
  });

  test('a real 1090 MHz capture becomes tensors, labelled by address', async () => {
    const { shape, transmitters } = await load(sample('adsb/modes1.bin'), { adsb: true, datatype: 'cu8', rate: 2e6 });
    expect(shape).toEqual([32, 32, 3]);
    expect(tally(transmitters)['4d2023']).toBeGreaterThanOrEqual(0.95 * 158);
  });
});
