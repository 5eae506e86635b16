import { execFileSync } from 'node:child_process';
import { readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { REPOSITORY } from './testing/cli.js';
import { burstsOf, gatewaySite, NAMES } from './testing/gateways.js';

const site = gatewaySite();
const { cli } = site;

test("the manual's ten lines decide as predict does, with no database, and accept no unsound burst", async () => {
  await cli.ok('model', 'export', site.run, '--out', 'model');
  expect((await cli.run('model', 'export', site.run, '--out', 'model')).code).toBe(2);
  const [, program] = /```js\n(.*?)```/s.exec(readFileSync(join(REPOSITORY, 'docs/gateway.md'), 'utf8'));
  expect(program.trimEnd().split('\n').length).toBeLessThanOrEqual(10);

  const bursts = NAMES.flatMap((name) => burstsOf(name));
  const unsound = [bursts[0].map(() => 0), bursts[0].with(9, NaN), bursts[0].with(9, Infinity)];
  // The gain shows that the normalisation is in the file.
  cli.write(
    'bursts.cf32',
    Float32Array.from([...bursts, ...unsound].flat(), (value) => 1024 * value),
  );
  symlinkSync(join(REPOSITORY, 'node_modules'), join(cli.folder, 'node_modules'));
  const printed = execFileSync(process.execPath, [cli.write('decide.mjs', program)], {
    cwd: cli.folder,
    env: {},
    encoding: 'utf8',
  });
  const lines = printed
    .trimEnd()
    .split('\n')
    .map((line) => line.split(' '));

  const predictions = await cli.json('predict', site.run, 'fleet');
  const expected = NAMES.flatMap((name) => predictions.filter(({ transmitter }) => transmitter === name));
  expect(lines.map(([name]) => name)).toEqual([
    ...expected.map(({ decision }) => decision),
    ...unsound.map(() => 'unknown'),
  ]);
  expected.forEach(({ score }, i) => expect(Number(lines[i][1]) / score).toBeCloseTo(1, 3));
});
