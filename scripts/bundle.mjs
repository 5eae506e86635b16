// Bundles the command into bundle/. Our packages are inlined and third-party ones stay external.
import { spawnSync } from 'node:child_process';
import { cpSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { buildDashboard } from './build-dashboard.mjs';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));

// Each *.entry.ts is a program that runs as a process of its own.
const entryPoints = readdirSync('apps/orchestrator/src', { recursive: true })
  .filter((file) => file.endsWith('.entry.ts'))
  .map((file) => ({ in: join('apps/orchestrator/src', file), out: basename(file, '.entry.ts') }))
  .concat({ in: 'packages/store/src/server-guard.ts', out: 'server-guard' });

const { version } = JSON.parse(readFileSync('package.json', 'utf8'));
const commit = spawnSync('git', ['describe', '--always', '--dirty', '--abbrev=12'], {
  encoding: 'utf8',
}).stdout?.trim();

const thirdPartyIsExternal = {
  name: 'third-party-is-external',
  setup: (bundler) =>
    bundler.onResolve({ filter: /^[^./]/ }, ({ path, kind }) =>
      kind === 'entry-point' || path.startsWith('@radioprint/') ? undefined : { external: true },
    ),
};

const dashboard = await buildDashboard();
rmSync('bundle', { recursive: true, force: true });
await build({
  entryPoints,
  outdir: 'bundle/dist',
  bundle: true,
  splitting: true,
  format: 'esm',
  platform: 'node',
  target: 'node26',
  conditions: ['@radioprint/source'],
  define: { RADIOPRINT_VERSION: JSON.stringify(commit ? `${version}+${commit}` : version) },
  plugins: [thirdPartyIsExternal],
  logLevel: 'warning',
});
cpSync('packages/store/prisma', 'bundle/prisma', { recursive: true });
cpSync(dashboard, 'bundle/dashboard', { recursive: true });
cpSync('apps/orchestrator/studies', 'bundle/studies', { recursive: true });
