import { describe, expect, test } from '@jest/globals';
import { openArrays, openRecordings, readArray, readCapture, writeDataset } from '../index.js';
import {
  COUNTS,
  fixture,
  load,
  refusal,
  repeatEach,
  SAMPLES,
  scratchFolder,
  TRANSMITTERS,
} from '../testing/fixtures.js';

const scratch = scratchFolder();
const hashOf = async (source) => (await writeDataset(source, scratch('dataset'))).hash;
const labelsFile = fixture('numpy/labels.npy');

describe('the same bursts, written by Python in each format, give the same dataset', () => {
  const batch = { samples: Float32Array.from(SAMPLES), transmitters: TRANSMITTERS, columns: {} };
  test.each([
    ['numpy/plain.npz', {}],
    ['numpy/complex-fortran.npz', {}],
    ['numpy/channels-first.npz', {}],
    ['numpy/parts.npz', {}],
    ['numpy/parts.npz', { samples: 'I,Q', labels: 'radio' }],
    ['numpy/grid.npz', { axes: 'transmitter,burst,sample,iq', labels: 'names' }],
    ['numpy/two-candidates.npz', { samples: 'raw' }],
    ['numpy/samples.npy', { labelsFile }],
    ['numpy/samples.npy', { labelsFile: fixture('numpy/labels.csv') }],
    ['numpy/interleaved.npy', { labelsFile, axes: 'burst,interleaved' }],
    ['numpy/halves.npy', { labelsFile, axes: 'Bursts, halves' }],
    ['numpy/dict.npy', {}],
    ['numpy/records.npy', {}],
    ['pickle/protocol2.pkl', {}],
    ['pickle/protocol3.pkl', {}],
    ['pickle/protocol4.pkl', {}],
    ['pickle/protocol5.pkl', {}],
    ['pickle/by-name.pkl', { samples: '{transmitter}' }],
    ['pickle/tuple-keys.pkl', { samples: '{transmitter}.18' }],
    ['pickle/list-of-arrays.pkl', {}],
    ['pickle/list-of-dicts.pkl', {}],
    ['pickle/records.pkl', {}],
    ['mat/v4.mat', {}],
    ['mat/v5.mat', {}],
    ['mat/v5-big-endian.mat', {}],
    ['mat/v5-struct.mat', {}],
    ['mat/v5-struct.mat', { samples: 'raw', labels: 'capture.device' }],
    ['mat/v5-cells.mat', {}],
    ['mat/v5-cells.mat', { samples: 'frames' }],
    ['mat/v5-struct-array.mat', { axes: 'burst,sample' }],
    ['mat/v73.mat', {}],
    ['hdf5/complex.h5', {}],
    ['hdf5/complex.h5', { samples: '/capture/samples' }],
    ['hdf5/groups.h5', { samples: '{transmitter}.iq' }],
    ['hdf5/numbered.h5', {}],
    ['sigmf/annotated.sigmf-meta', {}],
    ['sigmf/annotated.sigmf-data', {}],
    ['sigmf/headers.sigmf-meta', {}],
    ['sigmf/two-channels.sigmf-meta', { channel: 1 }],
    ['sigmf/archive.sigmf', {}],
    ['folders', {}],
    ['folders', { labels: 'folder' }],
    ['folders', { labels: '{transmitter}/*' }],
  ])('%s %j', async (name, options) => {
    const expected = await hashOf({ shape: [32, 2], batches: () => [batch] });
    expect(await hashOf(await openRecordings([fixture(name)], options))).toBe(expected);
  });
});

test.each([
  ['raw', { labels: 'filename' }, ['tx1', 'tx2', 'tx10']],
  ['wav', { labels: 'filename' }, ['tx1', 'tx2', 'tx10']],
  ['raw-q-first', { labels: '{transmitter}_*', datatype: 'ci8', swapIq: true }, ['tx1_day1', 'tx2_day1', 'tx10_day1']],
])('a capture per transmitter: %s', async (name, options, recordings) => {
  const { samples, transmitters, columns } = await load(fixture(name), { ...options, window: 32 });
  expect(samples.map((value) => value + 0)).toEqual(SAMPLES);
  expect(transmitters).toEqual(TRANSMITTERS);
  expect(columns).toEqual({ recording: repeatEach(recordings, 8) });
});

test('array files keep their values, and other arrays with a value per burst are columns', async () => {
  const { samples, transmitters, columns } = await load(fixture('numpy/columns.npz'));
  expect(samples).toEqual(COUNTS);
  expect([...new Set(transmitters)]).toEqual(['9223372036854775808', '9223372036854775809', '9223372036854775810']);
  expect(Object.keys(columns).sort()).toEqual(['__proto__', 'day', 'snr']);
  expect([columns.day[1], columns.snr[0], columns['__proto__'][8]]).toEqual(['tue', '0.1', '0']);
});

test('HDF5 with big-endian samples and one-hot labels', async () => {
  const { samples, transmitters, columns } = await load(fixture('hdf5/one-hot.h5'));
  expect({ samples, transmitters }).toEqual({ samples: SAMPLES, transmitters: repeatEach(['0', '1', '2'], 8) });
  expect(columns.Z[23]).toBe('30');
});

test('every SigMF datatype is scaled as the reference library scales it', async () => {
  const file = await openArrays(fixture('sigmf/datatypes.sigmf'));
  expect(file.variables).toHaveLength(28);
  for (const variable of file.variables) {
    expect(variable.shape).toEqual([variable.name.startsWith('c') ? 32 : 64]);
    expect(Array.from(await readArray(variable))).toEqual(SAMPLES.slice(0, 64));
  }
  file.close();
});

describe('readCapture', () => {
  const gather = async (capture) => {
    const values = [];
    for await (const chunk of capture.chunks()) values.push(...chunk);
    return values;
  };

  test.each([
    ['float.wav', {}, 48_000, 64],
    ['raw/tx1.cf32', {}, undefined, 512],
    ['raw-q-first/tx1_day1.bin', { datatype: 'ci8', swapIq: true, rate: 2e6 }, 2e6, 512],
    ['sigmf/headers.sigmf-meta', {}, 1e6, 1536],
  ])('%s', async (name, options, sampleRate, values) => {
    const capture = await readCapture(fixture(name), options);
    expect(capture.sampleRate).toBe(sampleRate);
    expect(await gather(capture)).toEqual(SAMPLES.slice(0, values));
  });

  test('refuses arrays, and a rate that the file contradicts', async () => {
    expect(await refusal(readCapture(fixture('numpy/plain.npz')))).toMatch(/holds arrays/);
    expect(await refusal(readCapture(fixture('float.wav'), { rate: 2e6 }))).toMatch(/48000 samples per second/);
  });
});
