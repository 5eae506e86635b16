import { createHash } from 'node:crypto';
import { existsSync, globSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';

const PAGE = 'apps/dashboard/dist/page';
const STAMP = `${PAGE}.sha256`;
const INPUTS = [
  'package-lock.json',
  'scripts/build-dashboard.mjs',
  'apps/dashboard/*.*',
  '{apps/dashboard,packages/charts,packages/core}/src/**/*.*',
];

/** Builds the page unless its inputs are as they were, and gives its folder. Call it from the repository's root. */
export async function buildDashboard() {
  const digest = createHash('sha256');
  for (const file of globSync(INPUTS).sort()) digest.update(`${file}\0`).update(readFileSync(file));
  const stamp = digest.digest('hex');
  if (existsSync(`${PAGE}/index.html`) && existsSync(STAMP) && readFileSync(STAMP, 'utf8') === stamp) return PAGE;

  rmSync(STAMP, { force: true });
  // Under any other value, such as a test runner's, React's slow development build would be bundled.
  process.env.NODE_ENV = 'production';
  const { build } = await import('vite');
  await build({ root: 'apps/dashboard', logLevel: 'warn', configLoader: 'native' });
  for (const file of globSync(`${PAGE}/assets/*.{js,css}`)) writeFileSync(`${file}.gz`, gzipSync(readFileSync(file)));
  writeFileSync(STAMP, stamp);
  return PAGE;
}
