import { InputError, messageOf } from '@radioprint/core';
import { Argument, Command } from 'commander';
import type { Measurement } from './benchmark.js';
import { BENCHMARKS, GPU_BENCHMARKS } from './registry.js';

const BY_NAME = { ...BENCHMARKS, ...GPU_BENCHMARKS };
const NAMES = Object.keys(BY_NAME);
const NAME_WIDTH = Math.max(...NAMES.map((name) => name.length));

const rounded = (value: number | string) => (typeof value === 'number' ? String(Number(value.toPrecision(3))) : value);

function describe(name: string, { ours, peer, unit, speedup, details = {} }: Measurement): string {
  const parts = [name.padEnd(NAME_WIDTH), `ours ${rounded(ours)} ${unit}`.padEnd(16)];
  if (peer !== undefined) parts.push(`peer ${rounded(peer)} ${unit}`.padEnd(16));
  if (speedup !== undefined) parts.push(`${speedup.toFixed(2)}x`);
  parts.push(
    Object.entries(details)
      .map(([key, value]) => `${key}: ${rounded(value)}`)
      .join('; '),
  );
  return parts.join('  ').trimEnd();
}

/** A benchmark that fails does not stop the others. */
async function run(names: string[], { json }: { json?: boolean }): Promise<void> {
  const results = [];
  for (const name of names.length > 0 ? names : Object.keys(BENCHMARKS)) {
    try {
      const measurement = await BY_NAME[name]();
      results.push({ name, ...measurement });
      (json ? process.stderr : process.stdout).write(`${describe(name, measurement)}\n`);
    } catch (error) {
      process.stderr.write(`${name} failed: ${messageOf(error)}\n`);
      process.exitCode = error instanceof InputError ? 2 : 1;
    }
  }
  if (json) process.stdout.write(`${JSON.stringify({ results }, null, 2)}\n`);
}

await new Command('npm run bench --')
  .description('Times radioprint beside its peers, taking turns, and prints medians and ratios.')
  .addArgument(new Argument('[names...]', 'the benchmarks to run; by default, all that need no GPU').choices(NAMES))
  .option('--json', 'print the results as JSON')
  .exitOverride(({ exitCode }) => process.exit(exitCode === 0 ? 0 : 2))
  .action(run)
  .parseAsync();
