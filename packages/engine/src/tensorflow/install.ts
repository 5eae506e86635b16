import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, renameSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { InputError } from '@radioprint/core';
import { EngineUnavailableError } from '../errors.js';
import { setupFolder, setupLayout, TFJS_NODE } from './locations.js';

const LIBTENSORFLOW = 'libtensorflow=2.19.1';
const TFJS_VERSION = '4.22.0';
const MANIFEST = {
  private: true,
  dependencies: { [TFJS_NODE]: TFJS_VERSION, '@tensorflow/tfjs-core': TFJS_VERSION, 'node-api-headers': '1.9.0' },
  // The whole of TensorFlow.js is never loaded from here (see backend.ts), so a smaller package stands in for it.
  overrides: { '@tensorflow/tfjs': `npm:@tensorflow/tfjs-core@${TFJS_VERSION}` },
};
/** Marks a folder as ours to overwrite. */
const MARKER = '.radioprint-tensorflow';

function findProgram(candidates: string[], fix: string): string {
  const found = candidates.find((program) => spawnSync(program, ['--version']).status === 0);
  if (found) return found;
  throw new EngineUnavailableError(`Installing the tensorflow engine needs ${candidates.join(' or ')}. ${fix}`);
}

function run(program: string, args: string[], cwd: string): void {
  // Progress belongs on standard error.
  const { status, signal, error } = spawnSync(program, args, { cwd, stdio: ['ignore', 2, 2] });
  if (status === 0) return;
  throw new EngineUnavailableError(
    `"${program} ${args.join(' ')}" failed (${error?.message ?? signal ?? `exit code ${status}`}). ` +
      'Its output is above. Fix that and run the same command again.',
  );
}

/**
 * Builds tfjs-node-gpu's binding against conda-forge's libtensorflow, replacing an earlier set-up, and returns the
 * folder. It uses only the conda and npm registries, where the package's own install script needs Google's storage.
 */
export function installTensorflow(home: string, announce: (step: string) => void): string {
  if (process.platform !== 'linux') {
    throw new EngineUnavailableError(
      `The tensorflow set-up is for Linux. On ${process.platform}, use the onnx engine.`,
    );
  }
  const folder = setupFolder(home);
  if (existsSync(folder) && readdirSync(folder).length > 0 && !existsSync(join(folder, MARKER))) {
    throw new InputError(`${folder} holds other files. Set RADIOPRINT_TENSORFLOW to a new or empty folder.`);
  }
  const conda = findProgram(['micromamba', 'mamba', 'conda'], 'See https://mamba.readthedocs.io for micromamba.');
  const compiler = findProgram(['c++', 'g++', 'clang++'], 'On Debian or Ubuntu: apt-get install g++.');
  const npm = findProgram(['npm'], 'It comes with Node.js.');

  const layout = setupLayout(folder);
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, MARKER), '');

  announce(`Installing ${TFJS_NODE} from npm into ${folder}`);
  writeFileSync(join(folder, 'package.json'), JSON.stringify(MANIFEST, null, 2));
  run(npm, ['install', '--prefix', folder, '--ignore-scripts', '--no-audit', '--no-fund', '--loglevel=error'], folder);

  announce(`Installing ${LIBTENSORFLOW} from conda-forge`);
  const create = ['create', '--yes', '--quiet', '--override-channels', '--channel', 'conda-forge'];
  const solve = [...create, '--prefix', layout.conda, LIBTENSORFLOW];
  // A working set-up is removed only once the registry has answered.
  if (existsSync(layout.binding)) run(conda, [...solve, '--dry-run'], folder);
  for (const old of [layout.binding, layout.conda, layout.runtime]) rmSync(old, { recursive: true, force: true });
  run(conda, solve, folder);
  mkdirSync(layout.runtime);
  for (const library of ['libstdc++.so.6', 'libgcc_s.so.1']) {
    symlinkSync(join('../conda/lib', library), join(layout.runtime, library));
  }

  announce('Building the binding');
  const sources = ['tfjs_backend.cc', 'tfjs_binding.cc'].map((file) => join(layout.packageFolder, 'binding', file));
  const unfinished = `${layout.binding}.part`;
  const flags = ['-std=c++17', '-O2', '-w', '-shared', '-fPIC', '-DNAPI_VERSION=8'];
  const headers = ['-Inode_modules/node-api-headers/include', '-Iconda/include'];
  const libraries = ['-Lconda/lib', '-ltensorflow', '-ltensorflow_framework', '-Wl,-rpath,$ORIGIN/conda/lib'];
  run(compiler, [...flags, ...headers, ...sources, ...libraries, '-o', unfinished], folder);
  renameSync(unfinished, layout.binding);
  return folder;
}
