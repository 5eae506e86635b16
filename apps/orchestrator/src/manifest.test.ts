import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { REPOSITORY } from './testing/cli.js';

const dependenciesOf = (folder) =>
  JSON.parse(readFileSync(join(REPOSITORY, folder, 'package.json'), 'utf8')).dependencies;

test('the root package lists exactly the third-party packages that the bundled command loads', () => {
  const bundled = ['apps/orchestrator', ...readdirSync(join(REPOSITORY, 'packages')).map((name) => `packages/${name}`)];
  const needed = bundled
    .flatMap((folder) => Object.entries(dependenciesOf(folder)))
    .filter(([name]) => !name.startsWith('@radioprint/'));
  const specifiers = (entries) => [...new Set(entries.map((entry) => entry.join('@')))].sort();
  expect(specifiers(Object.entries(dependenciesOf('.')))).toEqual(specifiers(needed));
});
