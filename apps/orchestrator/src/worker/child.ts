import { fork, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { stripVTControlCharacters } from 'node:util';
import { messageOf } from '@radioprint/core';
import { engineEnvironment, isOutOfMemory, type EngineName } from '@radioprint/engine';
import { radioprintHome } from '../home.js';
import { formatDuration } from '../output.js';
import type { DevicePlace } from './devices.js';
import type { Answer, ChildMessage, Failure, WorkerMessage } from './messages.js';
import type { WorkerSettings } from './settings.js';

const KEPT_ERROR_OUTPUT = 2000;
/** A process that is stuck in a GPU's driver or on a network disk outlives even SIGKILL. */
const GIVE_UP_AFTER_MS = 5000;

export type Report = Exclude<ChildMessage, Answer>;

/** A process that computes tasks, so that the worker stays free to hold its leases and outlives any native crash. */
export class Child {
  alive = true;
  private readonly process: ChildProcess;
  private readonly closed: Promise<void>;
  private readonly givenUp = new AbortController();
  private errorOutput = '';
  private causeOfDeath?: string;
  private listener?: (message: ChildMessage) => void;

  constructor(
    readonly engine: EngineName,
    place: DevicePlace,
    private readonly settings: WorkerSettings,
  ) {
    const program = settings.taskProgram ?? new URL('./task-process.js', import.meta.url);
    const noPasswords = { DATABASE_URL: undefined, REDIS_URL: undefined, PGPASSWORD: undefined };
    this.process = fork(program, [engine, settings.devices.kind, `${process.pid}`], {
      env: { ...process.env, ...noPasswords, ...engineEnvironment(engine, radioprintHome()), ...place.environment },
      execArgv: [...process.execArgv, '--expose-gc'],
      serialization: 'advanced',
      stdio: ['ignore', 'ignore', 'pipe', 'ipc'],
      // Ctrl-C is for the worker, which hands the task back. It must not look like a crash.
      detached: process.platform !== 'win32',
    });
    this.process.on('message', (message: ChildMessage) => this.listener?.(message));
    this.process.stderr?.setEncoding('utf8').on('data', (text: string) => {
      this.errorOutput = (this.errorOutput + text).slice(-KEPT_ERROR_OUTPUT);
    });
    this.closed = once(this.process, 'close', { signal: this.givenUp.signal })
      .then(([code, signal]) => `ended with ${signal ?? `code ${code}`}`)
      .catch((error: unknown) => (this.givenUp.signal.aborted ? 'would not end' : `did not start: ${messageOf(error)}`))
      .then((how) => {
        this.alive = false;
        const reason = this.causeOfDeath ?? `The computing process ${how}.`;
        this.listener?.({ type: 'failure', blame: isOutOfMemory(this.errorOutput) ? 'memory' : 'chance', reason });
      });
  }

  /** A child that fails is ended, because its device may be in any state, and because that flushes its error output. */
  async ask(message: WorkerMessage, onReport?: (report: Report) => void): Promise<Answer> {
    const { stallTimeout } = this.settings;
    const stalled = setTimeout(
      () => void this.kill(`It made no progress for ${formatDuration(stallTimeout)} (--stall-timeout).`),
      stallTimeout * 1000,
    );
    this.errorOutput = '';
    const answer = await new Promise<Answer>((resolve) => {
      this.listener = (heard) => {
        stalled.refresh();
        if (heard.type === 'progress' || heard.type === 'checkpoint') onReport?.(heard);
        else resolve(heard);
      };
      this.tell(message);
    });
    clearTimeout(stalled);
    this.listener = undefined;
    return answer.type === 'failure' ? this.endAfter(answer) : answer;
  }

  private async endAfter(failure: Failure): Promise<Failure> {
    if (failure.blame === 'input') return failure;
    await this.kill();
    const output = stripVTControlCharacters(this.errorOutput).trim();
    return output ? { ...failure, reason: `${failure.reason} Its error output: ${output}` } : failure;
  }

  tell(message: WorkerMessage): void {
    // If the child is dead, sending fails and `close` reports it.
    this.process.send?.(message, () => undefined);
  }

  kill(reason?: string): Promise<void> {
    this.alive = false;
    this.causeOfDeath ??= reason;
    this.process.kill('SIGKILL');
    setTimeout(() => this.givenUp.abort(), GIVE_UP_AFTER_MS).unref();
    return this.closed;
  }
}
