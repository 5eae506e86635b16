import { fork } from 'node:child_process';
import type { Device, EngineName } from '@radioprint/engine';

export interface Target {
  readonly engine: EngineName;
  readonly device: Device;
}

/** One network's short training. */
export interface Trial {
  readonly network: string;
  /** One for each step. */
  readonly losses: number[];
  /** What the trained network makes of some bursts, flattened. */
  readonly features: number[];
  readonly stepMs: number;
}

export type ProbeOutcome =
  | { readonly kind: 'trained'; readonly runtime: string; readonly trials: Trial[] }
  | { readonly kind: 'unavailable' | 'failed'; readonly message: string };

export type ProbeMessage = ProbeOutcome | { readonly kind: 'progress' };

const KEPT_OUTPUT_CHARACTERS = 600;

/** Runs `program` for one target in a process of its own, so that a native crash or a hang becomes an outcome. */
export function runProbe(
  program: URL,
  { engine, device }: Target,
  environment: Record<string, string>,
  silenceLimitMs = 120_000,
): Promise<ProbeOutcome> {
  const child = fork(program, [engine, device], {
    env: { ...process.env, ...environment },
    execArgv: [],
    serialization: 'advanced', // JSON would turn a NaN loss into null.
    stdio: ['ignore', 'ignore', 'pipe', 'ipc'],
  });
  let outcome: ProbeOutcome | undefined;
  let output = '';
  let hung = false;
  const watchdog = setTimeout(() => (hung = child.kill('SIGKILL')), silenceLimitMs);
  child.stderr?.setEncoding('utf8').on('data', (text: string) => {
    output = (output + text).slice(-KEPT_OUTPUT_CHARACTERS);
  });
  child.on('message', (message: ProbeMessage) => {
    watchdog.refresh();
    if (message.kind !== 'progress') outcome = message;
  });

  return new Promise<ProbeOutcome>((resolve) => {
    child.on('error', ({ message }) => resolve({ kind: 'failed', message: `The check did not start: ${message}` }));
    child.on('close', (code, signal) => {
      if (outcome && code === 0) return resolve(outcome);
      const cause = hung
        ? `The check hung: it made no progress for ${silenceLimitMs / 1000} s, and was stopped.`
        : `The check crashed with ${signal ?? `exit code ${code}`}.`;
      resolve({ kind: 'failed', message: output.trim() ? `${cause} Its last output: ${output.trim()}` : cause });
    });
  }).finally(() => clearTimeout(watchdog));
}
