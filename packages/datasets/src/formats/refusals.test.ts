import { readdirSync, readFileSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { deflateSync, gzipSync } from 'node:zlib';
import { describe, expect, test } from '@jest/globals';
import { openRecordings, writeDataset } from '../index.js';
import { fixture, load, npy, npyHeader, ramp, refusal, scratchFolder } from '../testing/fixtures.js';

const scratch = scratchFolder();
const bytesOf = (name) => readFileSync(fixture(name));
const refusalOf = (name, content, options = {}) =>
  refusal(load(scratch(name, content), { allowUnlabelled: true, ...options }));
const flip = (bytes, at) => Buffer.from(bytes).fill(~bytes[at], at, at + 1);

test.each([
  'numpy/samples.npy',
  'numpy/plain.npz',
  'pickle/protocol4.pkl',
  'mat/v4.mat',
  'mat/v5.mat',
  'mat/v5-struct.mat',
  'mat/v73.mat',
  'hdf5/complex.h5',
  'sigmf/archive.sigmf',
  'wav/tx2.wav',
  'raw/tx1.cf32',
])('%s is refused when cut short', async (name) => {
  const whole = bytesOf(name);
  const message = await refusalOf(`cut/${basename(name)}`, whole.subarray(0, 4 * Math.floor(whole.length / 16) + 2));
  expect(message).toMatch(/cut short/);
  expect(message).toContain(basename(name));
});

describe('a mislabelled file', () => {
  test.each([
    ['a.mat', bytesOf('numpy/plain.npz'), /named \.mat, but it is a ZIP archive\. Rename it to \.npz/],
    ['a.cf32', bytesOf('numpy/samples.npy'), /named \.cf32, but it is a NumPy array/],
    ['a.npy', bytesOf('raw/tx1.cf32'), /named \.npy, but it is not a NumPy array/],
    ['b.mat', bytesOf('raw/tx1.cf32'), /not a MATLAB file/],
    ['a.cu8', '<html><body>404: this page was not found</body></html>', /It is text, not samples/],
    ['a.pkl', gzipSync(bytesOf('pickle/protocol4.pkl')), /compressed\. Unpack/],
    ['a.bin', ramp(8), /give --datatype/],
    ['a.npz', '', /empty/],
    ['lone.sigmf-data', ramp(8), /\.sigmf-meta file is missing/],
  ])('%s', async (name, content, message) => expect(await refusalOf(name, content)).toMatch(message));

  test('a file with no telling extension is read by its contents', async () => {
    expect((await load(scratch('set.dat', bytesOf('pickle/protocol4.pkl')))).transmitters).toHaveLength(24);
  });
});

describe('an oversized file', () => {
  test('an absurd shape', async () => {
    expect(await refusalOf('huge.npy', npyHeader('<f4', [1e12, 256, 2]))).toMatch(/needs 2048000000000000 bytes/);
    expect(await refusal(load(fixture('hdf5/absurd.h5')))).toMatch(/past the limit/);
  });

  test('a ZIP member or MAT variable that claims to expand enormously', async () => {
    const zip = Buffer.from(bytesOf('numpy/complex-fortran.npz'));
    zip.writeUInt32LE(4e9, zip.indexOf('PK\x01\x02', 0, 'latin1') + 24);
    expect(await refusalOf('bomb.npz', zip)).toMatch(/past the limit/);

    const words = (...values) => Buffer.from(Uint32Array.from(values).buffer);
    const packed = deflateSync(words(14, 4e9, 6, 8, 2, 0, 5, 8, 1, 1, 0x10001, 0x73));
    const mat = Buffer.concat([bytesOf('mat/v5.mat').subarray(0, 128), words(15, packed.length), packed]);
    expect(await refusalOf('bomb.mat', mat)).toMatch(/past the limit/);
  });

  test('containers that hold themselves, or double at each level', async () => {
    expect(await refusal(load(fixture('hdf5/circular.h5')))).toMatch(/nest over 32 deep/);
    expect(await refusalOf('loop.pkl', Buffer.from('\x80\x04]\x94h\x00a.', 'latin1'))).toMatch(/nest over 32 deep/);
    const doubling = Array.from({ length: 30 }, (_, level) => `h${String.fromCharCode(level)}\x86\x94`).join('');
    expect(await refusalOf('tree.pkl', Buffer.from(`\x80\x04N\x94${doubling}.`, 'latin1'))).toMatch(/separate objects/);
  });

  test('a capture too long for one burst, or cut into too many', async () => {
    expect(await refusalOf('long.ci8', Buffer.alloc(2 ** 21 + 2))).toMatch(/--window N/);
    expect(await refusalOf('long.ci8', undefined, { window: 2 ** 17, hop: 1 })).toMatch(/GiB/);
  });
});

test('a pickle that names any other class is refused', async () => {
  expect(await refusal(load(fixture('pickle/other-class.pkl')))).toMatch(
    /"collections.deque", and no code from a pickle is run/,
  );
});

test('an HDF5 compression plug-in is named', async () => {
  expect(await refusal(load(fixture('hdf5/lzf.h5')))).toMatch(/compressed with lzf/);
});

test('a damaged heap of strings, on which HDF5 never returns, is refused, and other files still open', async () => {
  const bytes = Buffer.from(bytesOf('hdf5/complex.h5'));
  const heap = bytes.indexOf('GCOL');
  bytes.fill(0, heap + 16, heap + 32);
  expect(await refusalOf('heap.h5', bytes)).toMatch(/does not end/);
  expect((await load(fixture('hdf5/complex.h5'))).transmitters).toHaveLength(24);
});

test('a changed byte fails the checksum', async () => {
  expect(await refusalOf('bit.npz', flip(bytesOf('numpy/plain.npz'), 500))).toMatch(/checksum of "iq.npy"/);
  scratch('bit.sigmf-data', flip(bytesOf('sigmf/annotated.sigmf-data'), 500));
  expect(await refusalOf('bit.sigmf-meta', bytesOf('sigmf/annotated.sigmf-meta'))).toMatch(/core:sha512/);
  const hdf5 = bytesOf('hdf5/complex.h5');
  expect(await refusalOf('bit.h5', flip(hdf5, hdf5.indexOf('\x78\x5e', 0, 'latin1') + 50))).toMatch(/HDF5 reports/);
});

test('SigMF whose samples are missing or cut short, or whose metadata is wrong', async () => {
  const meta = bytesOf('sigmf/annotated.sigmf-meta');
  expect(await refusalOf('s.sigmf-meta', meta)).toMatch(/s\.sigmf-data, are missing/);
  scratch('s.sigmf-data', bytesOf('sigmf/annotated.sigmf-data').subarray(0, 400));
  expect(await refusalOf('s.sigmf-meta', meta)).toMatch(/an annotation covers samples 88 to 120, and there are 100/);
  expect(await refusalOf('s.sigmf-meta', '{"global": {}}')).toMatch(/global\.core:datatype/);
  expect(await refusalOf('s.sigmf-meta', meta.subarray(0, 50))).toMatch(/not valid JSON/);
});

test('a NaN is traced to its file and burst, and nothing is stored', async () => {
  const good = scratch('nan/a.npy', npy('<c8', [3, 16], ramp(48)));
  const bad = scratch('nan/b.npy', npy('<c8', [3, 16], ramp(48).fill(NaN, 70, 71)));
  const target = scratch('stored/dataset');
  const message = await refusal(writeDataset(await openRecordings([good, bad], { labels: 'filename' }), target));
  expect(message).toMatch(/b\.npy: Burst 2 .* NaN/);
  expect(readdirSync(dirname(target))).toEqual([]);
});
