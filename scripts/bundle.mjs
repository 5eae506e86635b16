// Bundles the command into bundle/. Our packages are inlined and third-party ones stay external.
import { spawnSync } from 'node:child_process';
import { cpSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));

// Each *.entry.ts is a program that runs as a process of its own.
const entryPoints = ['apps/orchestrator/src', 'packages/store/src'].flatMap((folder) =>
  readdirSync(folder, { recursive: true })
    .filter((file) => file.endsWith('.entry.ts'))
    .map((file) => ({ in: join(folder, file), out: basename(file, '.entry.ts') })),
);

const { version } = JSON.parse(readFileSync('package.json', 'utf8'));
const commit = spawnSync('git', ['describe', '--always', '--dirty', '--abbrev=12'], { encoding: 'utf8' }).stdout?.trim();

const thirdPartyIsExternal = {
  name: 'third-party-is-external',
  setup: (bundler) =>
    bundler.onResolve({ filter: /^[^./]/ }, ({ path, kind }) =>
      kind === 'entry-point' || path.startsWith('@radioprint/') ? undefined : { external: true },
    ),
};

rmSync('bundle', { recursive: true, force: true });
await build({
  entryPoints,
  outdir: 'bundle/dist',
  bundle: true,
  splitting: true,
  format: 'esm',
  platform: 'node',
  target: 'node20',
  conditions: ['@radioprint/source'],
  define: { RADIOPRINT_VERSION: JSON.stringify(commit ? `${version}+${commit}` : version) },
  plugins: [thirdPartyIsExternal],
  logLevel: 'warning',
});
cpSync('packages/store/prisma', 'bundle/prisma', { recursive: true });
cpSync('apps/orchestrator/studies', 'bundle/studies', { recursive: true });
