import { execFileSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';

const resolve = (path) => fileURLToPath(new URL(path, import.meta.url));

execFileSync(
  process.execPath,
  [resolve('../node_modules/prisma/build/index.js'), 'generate', '--schema', 'prisma/schema.prisma', '--no-hints'],
  {
    cwd: resolve('../packages/store'),
    stdio: ['ignore', 'ignore', 'pipe'],
    // Prisma downloads a native schema engine that `generate` never uses, unless it is given the path of some file.
    env: { ...process.env, PRISMA_SCHEMA_ENGINE_BINARY: process.execPath, CHECKPOINT_DISABLE: '1' },
  },
);
