import { spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';

const PATIENCE_SECONDS = 120;

type Truthy<Value> = Exclude<Value, false | null | undefined>;

/** Polls until `condition` gives something truthy, and returns that. */
export async function until<Value>(
  what: string,
  condition: () => Value | Promise<Value>,
  everyMs = 25,
): Promise<Truthy<Value>> {
  const late = AbortSignal.timeout(PATIENCE_SECONDS * 1000);
  while (!late.aborted) {
    const value = await condition();
    if (value) return value as Truthy<Value>;
    await sleep(everyMs);
  }
  throw new Error(`Waited ${PATIENCE_SECONDS} s in vain for ${what}.`);
}

/** A program that we started, and the lines that it has written. */
export class Program {
  readonly lines: string[] = [];
  readonly ended: Promise<unknown>;
  private readonly child: ChildProcess;

  /** It dies with this process, however that ends. Linux only. */
  constructor(program: string[], environment: NodeJS.ProcessEnv, wrapper: string[] = []) {
    const [command, ...args] = [...wrapper, 'setpriv', '--pdeathsig', 'KILL', ...program];
    this.child = spawn(command, args, {
      env: { ...process.env, ...environment },
      stdio: ['ignore', 'pipe', 'pipe'],
      // A busy Linux shares its cores among sessions, and a cluster in a single one would starve.
      detached: true,
    });
    for (const output of [this.child.stdout!, this.child.stderr!]) {
      createInterface(output).on('line', (line) => this.lines.push(line));
    }
    this.ended = once(this.child, 'close').catch((error: Error) => this.lines.push(error.message));
  }

  get pid(): number {
    return this.child.pid!;
  }

  get running(): boolean {
    return this.child.exitCode === null && this.child.signalCode === null;
  }

  get lastLines(): string {
    return this.lines.slice(-15).join('\n');
  }

  signal(name: NodeJS.Signals): void {
    this.child.kill(name);
  }

  async kill(): Promise<void> {
    this.signal('SIGKILL');
    await this.ended;
  }

  async succeeds(): Promise<void> {
    await this.ended;
    const { exitCode, signalCode, spawnargs } = this.child;
    if (exitCode !== 0)
      throw new Error(`${spawnargs.join(' ')} ended with ${signalCode ?? exitCode}:\n${this.lastLines}`);
  }

  /** Waits for a line, from number `from` on, that holds `text`. */
  async says(text: string, from = 0): Promise<void> {
    await until(`"${text}" from process ${this.pid}`, () => {
      if (this.lines.some((line, number) => number >= from && line.includes(text))) return true;
      if (!this.running) throw new Error(`Process ${this.pid} ended before it said "${text}":\n${this.lastLines}`);
    });
  }
}

function readProc(pid: number | string, file: string): string {
  try {
    return readFileSync(`/proc/${pid}/${file}`, 'utf8');
  } catch {
    return '';
  }
}

/** The computing processes of these workers, whose last argument names their worker even once it is dead. Linux only. */
export function childrenOf(...workers: Program[]): number[] {
  const endings = workers.map(({ pid }) => `task-process.js\0onnx\0cpu\0${pid}\0`);
  return readdirSync('/proc')
    .map(Number)
    .filter((pid) => {
      const command = pid ? readProc(pid, 'cmdline') : '';
      return endings.some((ending) => command.endsWith(ending));
    });
}

export function residentMegabytes(pid: number): number {
  return (Number(/VmRSS:\s*(\d+)/.exec(readProc(pid, 'status'))?.[1]) * 1024) / 1e6;
}
