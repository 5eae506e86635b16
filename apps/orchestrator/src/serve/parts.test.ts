import { afterEach, describe, expect, test } from '@jest/globals';
import { Random } from '@radioprint/core';
import * as fc from 'fast-check';
import { Lane } from './helpers.js';
import { countImpostors } from './jobs/impostors.js';
import { previewOf } from './jobs/preview.js';
import { describeScores } from './jobs/scores.js';
import { aliasesFor, withFileNames, withoutPaths } from './private-paths.js';
import { safeFileName } from './register.js';
import { secondsLeft } from './time-left.js';

const SEEDED = { seed: 1, numRuns: 200 };

describe('a lane', () => {
  let lane;
  afterEach(() => lane.close());
  const open = (limits) => (lane = new Lane('', limits, new URL('testing/scripted-helper.mjs', import.meta.url)));
  const run = (input, left = false) => lane.run('ping', input, () => left);

  test('turns away what it has no place for, and drops the jobs of callers who left', async () => {
    open({ places: 3, seconds: 50 });
    const answers = await Promise.allSettled([run(1), run('crash', true), run(3), run(4)]);
    expect(answers.map(({ value, reason }) => value?.input ?? reason.statusCode)).toEqual([1, 503, 3, 503]);
    expect((await run(5)).pid).toBe(answers[0].value.pid);
  });

  test('outlives a job that crashes, and ends one that hangs', async () => {
    open({ places: 3, seconds: 50 });
    const [crashed, next] = await Promise.allSettled([run('crash'), run(2)]);
    expect([crashed.reason.message, next.value.input]).toEqual([expect.stringContaining('ended with 1'), 2]);
    lane.limits.seconds = 0.1;
    await expect(run('hang')).rejects.toThrow('was stopped');
    expect(() => process.kill(next.value.pid, 0)).toThrow('ESRCH');
    lane.limits.seconds = 50;
    expect((await run(3)).input).toBe(3);
  });
});

describe('private paths', () => {
  test.each([
    ["ENOENT: open '/home/ann/my data/day 1/x.npz'", "ENOENT: open '…/x.npz'"],
    ['at run (file:///opt/radioprint/bundle/a.js:3:9)', 'at run (…/a.js:3:9)'],
    ['C:\\Users\\ann\\x.mat and \\\\nas\\share\\y.mat', '…/x.mat and …/y.mat'],
    ['~/lab/x.npz, ../../y.npz', '…/y.npz'],
    ['redis://:secret@cache:6379 is down', '[address] is down'],
    ['I/Q samples, 3/4 of them, n/a', 'I/Q samples, 3/4 of them, n/a'],
  ])('%s is told as %s', (text, told) => expect(withoutPaths(text)).toMatch(new RegExp(`${RegExp.escape(told)}$`)));

  test('a study file keeps file names alone, wherever it has paths', () => {
    const study = {
      dataset: [{ path: ['/a/x.npz', 'b\\y.npz'], labelsFile: '/a/l.csv' }],
      variants: { 'a/b': { name: 'c/d' } },
    };
    expect(withFileNames(study)).toEqual({ ...study, dataset: [{ path: ['x.npz', 'y.npz'], labelsFile: 'l.csv' }] });
  });

  test('each path has an alias of its own, which leads back to it', async () => {
    const path = fc
      .array(fc.constantFrom('a', 'b', 'a (2)', '$&', '.*'), { minLength: 1 })
      .map((parts) => `/${parts.join('/')}`);
    await fc.assert(
      fc.property(fc.uniqueArray(path, { minLength: 1 }), (paths) => {
        const { hide, reveal } = aliasesFor(paths);
        expect(hide(paths).join()).not.toContain('/');
        expect(hide(paths).map((alias) => reveal(`dataset.path=${alias}`))).toEqual(
          paths.map((one) => `dataset.path=${one}`),
        );
      }),
      SEEDED,
    );
  });

  test("a download's name is safe in a header and a folder", async () => {
    await fc.assert(
      fc.property(fc.string({ unit: 'binary', minLength: 1 }), (name) => {
        expect(safeFileName(name)).toMatch(/^[\w@+][\w.@+-]*$/);
      }),
      SEEDED,
    );
  });
});

describe('time left', () => {
  const work = (studyId, seconds, more = {}) => ({
    studyId,
    seconds,
    priority: 0,
    queue: 'cpu',
    longestSeconds: 1,
    ...more,
  });
  const workers = [
    { queue: 'cpu', slots: 2, slowness: 1 },
    { queue: 'cpu', slots: 4, slowness: 2 },
  ];

  test.each([
    ['alone', [work(1, 60), work(1, 40)], 25],
    ['beside a shorter and a longer rival', [work(1, 100), work(2, 20), work(3, 1000)], 55],
    ['behind a higher priority', [work(1, 100), work(2, 300, { priority: 1 }), work(3, 50, { priority: -1 })], 100],
    ['with one long task', [work(1, 100, { longestSeconds: 100 })], 150],
    ['with a queue that no worker serves', [work(1, 100), work(1, 1, { queue: 'gpu' })], null],
  ])('of a study %s', (_case, all, expected) => expect(secondsLeft(1, all, workers)).toBe(expected));
});

describe('scores', () => {
  const CLASSES = 2;
  const tested = (bursts) => ({
    truth: Int32Array.from(bursts, ({ truth }) => truth),
    identities: Int32Array.from(bursts, ({ identity }) => identity),
    labels: Int32Array.from(bursts, ({ identity, score }) => (score > 0 ? CLASSES : identity)),
    scores: Float64Array.from(bursts, ({ score }) => score),
  });

  test('every stop has the rates of its threshold, and the bins hold every burst', async () => {
    const score = fc.oneof(fc.integer({ min: -2, max: 2 }), fc.float({ noNaN: true, noDefaultInfinity: true }));
    const burst = fc.record({ truth: fc.nat(CLASSES), identity: fc.nat(CLASSES - 1), score });
    await fc.assert(
      fc.property(fc.array(burst, { minLength: 1, maxLength: 30 }), (bursts) => {
        const { stops, bins } = describeScores(tested(bursts), CLASSES, true);
        const [unknown, authorized] = [true, false].map((is) =>
          bursts.filter(({ truth }) => (truth === CLASSES) === is),
        );
        const share = (group, passes) => group.filter(passes).length / (group.length || 1);
        const expected = stops.map(({ threshold }) => ({
          threshold,
          falseAccept: share(unknown, ({ score }) => score <= threshold),
          trueAccept: share(authorized, ({ score }) => score <= threshold),
          correctAccept: share(authorized, ({ score, truth, identity }) => score <= threshold && truth === identity),
        }));
        expect(stops).toEqual(expected);
        expect(
          stops.every(
            ({ threshold }, i) => Number.isFinite(threshold) && threshold >= (stops[i - 1] ?? stops[0]).threshold,
          ),
        ).toBe(true);
        expect(bins.reduce((sum, bin) => sum + bin.unknown, 0)).toBeCloseTo(Math.sign(unknown.length), 9);
      }),
      { ...SEEDED, numRuns: 50 },
    );
  });

  test.each([
    ['linear', (normal) => normal],
    ['log', (normal) => 10 ** (2 * normal)],
    ['symlog', (normal) => Math.sinh(5 * normal)],
  ])('a %s scale is chosen where it spreads them best', (type, scoreOf) => {
    const random = new Random(['scores']);
    const bursts = Array.from({ length: 1000 }, () => ({ truth: 0, identity: 0, score: scoreOf(random.normal()) }));
    expect(describeScores(tested(bursts), CLASSES, true).scale.type).toBe(type);
  });

  test('a method that names no transmitter has no rate of right names, and nobody passes as anyone', () => {
    const test = {
      ...tested([0, 2, 2].map((truth, score) => ({ truth, identity: 0, score: score - 1 }))),
      bursts: Int32Array.of(0, 1, 2),
    };
    expect(describeScores(test, CLASSES, false).decided).toEqual({
      falseAccept: 0.5,
      trueAccept: 1,
      correctAccept: null,
    });
    const transmitters = { values: ['a', 'x'], codes: Int32Array.of(0, 1, 1) };
    expect(countImpostors(test, transmitters, ['a', 'b'], false)).toMatchObject({
      passesAs: [],
      rows: [{ name: 'x', bursts: 2, accepted: 1, counts: [] }],
    });
  });
});

describe('a preview', () => {
  const datasetOf = (shape, valueAt) => {
    const cols = shape.reduce((a, b) => a * b);
    const read = ({ length }) => ({
      data: new Float32Array(length * cols).map((_, i) => valueAt(i % cols)),
      rows: length,
      cols,
    });
    return { shape, transmitters: { values: ['a'], codes: new Int32Array(3) }, read };
  };

  test('shows a unit tone at its frequency, at 0 dB', () => {
    const tone = (i) => (i % 2 ? Math.sin : Math.cos)(2 * Math.PI * 0.25 * (i >> 1));
    const { spectrumDb } = previewOf(datasetOf([512, 2], tone), { burst: 0 }).signal;
    const peak = Math.max(...spectrumDb);
    expect(spectrumDb.indexOf(peak) / spectrumDb.length - 0.5).toBe(0.25);
    expect(peak).toBeCloseTo(0, 3);
  });

  test('of silence is finite, and of a tensor is its planes', () => {
    expect(
      previewOf(
        datasetOf([8, 2], () => 0),
        { burst: 0 },
      ).signal.spectrumDb,
    ).toEqual(new Array(8).fill(-120));
    expect(
      previewOf(
        datasetOf([2, 3, 2], (i) => i),
        { burst: 0 },
      ).planes,
    ).toEqual([
      { rows: 2, cols: 3, values: [0, 2, 4, 6, 8, 10] },
      { rows: 2, cols: 3, values: [1, 3, 5, 7, 9, 11] },
    ]);
  });
});
