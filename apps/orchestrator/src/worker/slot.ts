import { fork, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { engineEnvironment, type EngineName } from '@radioprint/engine';
import type { TaskResult } from '@radioprint/store';
import { radioprintHome } from '../home.js';
import type { ChildMessage, TaskRequest } from './messages.js';

const KEPT_ERROR_OUTPUT = 2000;

export type SlotOutcome = { result: TaskResult } | { error: string } | { crash: string };

/** Room for one task at a time, computed in a child process so that the worker stays free to hold its leases. */
export class Slot {
  private child?: { process: ChildProcess; engine: EngineName; ended: Promise<string> };

  private startChild(engine: EngineName): void {
    if (this.child?.engine === engine) return;
    void this.stop();
    const child = fork(new URL('./task-process.js', import.meta.url), {
      env: { ...process.env, ...engineEnvironment(engine, radioprintHome()) },
      serialization: 'advanced',
      stdio: ['ignore', 'ignore', 'pipe', 'ipc'],
      // Ctrl-C is for the worker, which hands the task back. It must not look like a crash.
      detached: process.platform !== 'win32',
    });
    let errorOutput = '';
    child
      .stderr!.setEncoding('utf8')
      .on('data', (text: string) => (errorOutput = (errorOutput + text).slice(-KEPT_ERROR_OUTPUT)));
    const ended = once(child, 'close')
      .then(
        () => `The computing process ended with ${child.signalCode ?? `code ${child.exitCode}`}. ${errorOutput}`,
        String,
      )
      .finally(() => {
        if (this.child?.process === child) this.child = undefined;
      });
    this.child = { process: child, engine, ended };
  }

  run(request: TaskRequest, onProgress: (share: number) => void): Promise<SlotOutcome> {
    this.startChild(request.spec.recipe.engine);
    const { process: child } = this.child!;
    return new Promise((resolve) => {
      const finish = (outcome: SlotOutcome) => {
        child.off('message', onMessage).off('close', onClose);
        resolve(outcome);
      };
      const onMessage = (message: ChildMessage) =>
        'progress' in message ? onProgress(message.progress) : finish(message);
      const { ended } = this.child!;
      const onClose = () => void ended.then((crash) => finish({ crash: crash.trim() }));
      // If the child is dead, sending fails and `close` reports it.
      child
        .on('message', onMessage)
        .on('close', onClose)
        .send(request, () => undefined);
    });
  }

  async stop(): Promise<void> {
    const { child } = this;
    this.child = undefined;
    child?.process.kill('SIGKILL');
    await child?.ended;
  }
}

/** Lends slots in the order asked. */
export class SlotPool {
  readonly slots: readonly Slot[];
  private readonly idle: Slot[];
  private readonly waiting: ((slot: Slot) => void)[] = [];

  constructor(size: number) {
    this.slots = Array.from({ length: size }, () => new Slot());
    this.idle = [...this.slots];
  }

  async use(work: (slot: Slot) => Promise<void>): Promise<void> {
    const slot = this.idle.pop() ?? (await new Promise<Slot>((resolve) => this.waiting.push(resolve)));
    try {
      await work(slot);
    } finally {
      const next = this.waiting.shift();
      if (next) next(slot);
      else this.idle.push(slot);
    }
  }
}
