import { spawn, spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { InputError } from '@radioprint/core';

const PACKAGES = ['python', 'pytorch-cpu', 'numpy', 'scipy', 'scikit-learn', 'h5py', 'safetensors'];

/** RADIOPRINT_PYTHON, or else an environment that micromamba makes once. */
export function findPython(): string {
  if (process.env.RADIOPRINT_PYTHON) return process.env.RADIOPRINT_PYTHON;
  const prefix = join(homedir(), '.cache', 'radioprint', 'peers');
  const python = join(prefix, process.platform === 'win32' ? 'python.exe' : 'bin/python');
  if (existsSync(python)) return python;

  const create = [
    'create',
    '--yes',
    '--prefix',
    prefix,
    '--override-channels',
    '--channel',
    'conda-forge',
    ...PACKAGES,
  ];
  process.stderr.write(`RADIOPRINT_PYTHON is not set. Making an environment for the peers in ${prefix}.\n`);
  if (spawnSync('micromamba', create, { stdio: ['ignore', 2, 2] }).status === 0) return python;
  throw new InputError(
    `The peers need Python. Install micromamba and run "micromamba ${create.join(' ')}", ` +
      'or set RADIOPRINT_PYTHON to a Python that has those packages.',
  );
}

export const peerPath = (script: string) => fileURLToPath(new URL(`../peers/${script}`, import.meta.url));

/** PyTorch's options, by their names in the peers. */
export type SetUp = Readonly<Record<string, boolean | number>>;

export const describeSetUp = (version: string, setUp: SetUp) =>
  [`PyTorch ${version}`, ...Object.keys(setUp).filter((name) => setUp[name])].join(', ');

export interface PythonPeer {
  /** Calls one of the functions that the script gave to `serve`, with keyword arguments. Await one call before the next. */
  call<Result = number>(name: string, args?: Readonly<Record<string, unknown>>): Promise<Result>;
}

export const ONE_THREAD = { OMP_NUM_THREADS: '1', MKL_NUM_THREADS: '1', OPENBLAS_NUM_THREADS: '1' };

/** Keeps glibc from giving large blocks back to the kernel, to be faulted in again on every step. */
export const TUNED_MALLOC = { MALLOC_MMAP_THRESHOLD_: String(2 ** 32), MALLOC_TRIM_THRESHOLD_: String(2 ** 32) };

/** Runs a script of `peers/` on one thread for as long as `use` lasts, so that start-up and imports are never timed. */
export async function withPython<Result>(
  script: string,
  use: (peer: PythonPeer) => Promise<Result>,
  env: Readonly<Record<string, string>> = {},
): Promise<Result> {
  const python = findPython();
  const child = spawn(python, ['-B', peerPath(script)], {
    stdio: ['pipe', 'pipe', 'inherit'],
    env: { ...process.env, ...ONE_THREAD, ...env },
  });
  const ended = new Promise<Error>((resolve) => {
    child.once('error', ({ message }) =>
      resolve(new InputError(`Cannot start ${python} (${message}). Check RADIOPRINT_PYTHON.`)),
    );
    child.once('close', (code, signal) =>
      resolve(new Error(`The peer ${script} ended early (${signal ?? `exit code ${code}`}).`)),
    );
  });
  // A write to a peer that has ended fails; `ended` says why.
  child.stdin.on('error', () => {});
  const replies = createInterface({ input: child.stdout })[Symbol.asyncIterator]();

  async function call<Reply>(name: string, args = {}): Promise<Reply> {
    child.stdin.write(`${JSON.stringify({ name, args })}\n`);
    const reply = await Promise.race([replies.next(), ended]);
    if (reply instanceof Error || reply.done) throw await ended;
    return JSON.parse(reply.value) as Reply;
  }

  try {
    return await use({ call });
  } finally {
    child.stdin.end();
    await ended;
  }
}
