// Runs before anything is installed, so it imports only Node's own modules.
import { spawnSync } from 'node:child_process';
import { statSync } from 'node:fs';

const modifiedAt = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
const installed = modifiedAt('node_modules/.package-lock.json') >= modifiedAt('package-lock.json');

// `npm ci` builds through the `prepare` script. Its output goes to standard error, which keeps results apart.
const { status } = spawnSync(
  process.execPath,
  [
    process.env.npm_execpath,
    ...(installed ? ['run', '--silent', 'build'] : ['ci', '--include=dev', '--loglevel=error']),
  ],
  // An npm without `allowScripts` would run ONNX Runtime's CUDA download, which fails on a closed network.
  { stdio: ['ignore', 2, 2], env: { ONNXRUNTIME_NODE_INSTALL: 'skip', ...process.env } },
);
process.exit(status ?? 1);
