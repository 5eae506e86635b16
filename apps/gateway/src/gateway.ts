import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { messageOf, type Matrix } from '@radioprint/core';
import { createEngine } from '@radioprint/engine';
import { HttpError } from '@radioprint/http';
import { enrolTransmitter, revokeTransmitter, watchRoster, type Database, type Roster } from '@radioprint/store';
import { atMost, divideSamples, MOST_HELD_OUT, storeSides } from './bursts.js';
import { Batcher } from './deciding/batcher.js';
import { Recogniser } from './deciding/recogniser.js';
import { heldToClaim, type Verdict } from './deciding/verdict.js';
import { DecisionLog } from './decision-log.js';
import { nameIsTaken, refuseIfRevoked, refuseToForget } from './advice.js';
import { Retrainer, underWay, type RetrainerContext } from './retraining/retrainer.js';
import { classesOf } from './retraining/study.js';

const UPKEEP_MS = 250;
const FLUSH_MS = 5000;

export interface GatewayOptions extends Pick<RetrainerContext, 'db' | 'log' | 'hasOwnWorker' | 'withScratchFile'> {
  name: string;
  /** Whether an enrolment sets off a retraining. */
  retrain: boolean;
}

export interface Enrolment {
  name: string;
  bursts: Matrix;
  replace: boolean;
  force: boolean;
}

/** One process of a gateway. Postgres holds the state, and every step of the network first asks whether it has changed. */
export class Gateway {
  private readonly batcher = new Batcher((bursts) => this.decide(bursts));
  private readonly stopping = new AbortController();
  private readonly decisions: DecisionLog;
  private readonly retrainer: Retrainer;
  private readonly loops: Promise<unknown>;
  private readonly inUse = new Set<Promise<unknown>>();
  private lastTrouble?: string;

  private constructor(
    private readonly context: GatewayOptions & RetrainerContext,
    private recogniser: Recogniser,
  ) {
    this.decisions = new DecisionLog(context.db, context.name);
    this.retrainer = new Retrainer(context);
    this.loops = Promise.all([
      this.repeat(UPKEEP_MS, () => this.keepUp()),
      this.repeat(FLUSH_MS, () => this.decisions.flush()),
    ]);
  }

  static async start(options: GatewayOptions): Promise<Gateway> {
    // One thread, as in a worker: more would change the last bits of the scores.
    const engine = await createEngine({ name: 'onnx', threads: 1 });
    const watch = watchRoster(options.db, options.name);
    try {
      const roster = await watch.read();
      return new Gateway(
        { ...options, engine, watch },
        await Recogniser.load(options.db, engine, roster.serving, roster),
      );
    } catch (error) {
      await watch.close();
      throw error;
    }
  }

  get db(): Database {
    return this.context.db;
  }

  get name(): string {
    return this.context.name;
  }

  get retrains(): boolean {
    return this.context.retrain;
  }

  get hasOwnWorker(): boolean {
    return this.context.hasOwnWorker;
  }

  get shape(): readonly number[] {
    return this.recogniser.shape;
  }

  /** The model that decides in this process. It follows a swap by another within moments. */
  get model(): Recogniser['stored'] {
    return this.recogniser.stored;
  }

  /** Without it nobody can know who is revoked, so nothing is decided. */
  roster(): Promise<Roster> {
    return this.context.watch.read().catch((error: unknown) => {
      this.report(error);
      throw new HttpError(503, 'The authorized set cannot be read from the database, so nothing is decided.');
    });
  }

  async authenticate(bursts: Matrix, claims: readonly (string | null | undefined)[], actor: string | null) {
    const verdicts = (await this.batcher.submit(bursts)).map((verdict, i) => heldToClaim(verdict, claims[i]));
    verdicts.forEach((verdict, i) => this.decisions.count(actor, verdict, claims[i] ?? null));
    return verdicts;
  }

  /** Gives the verdicts on its held-out bursts, from before and after. */
  async enrol({ name, bursts, replace, force }: Enrolment, actor: string | null) {
    const sides = divideSamples(bursts);
    const replacing = classesOf(await this.roster()).find((transmitter) => transmitter.name === name);
    if (replacing && !replace) throw nameIsTaken(replacing);
    const before = await this.batcher.submit(atMost(bursts, MOST_HELD_OUT));
    if (!force) refuseIfRevoked(name, before);
    if (!force && replacing?.role === 'revoked') refuseToForget(name, before);
    const transmitter = await storeSides(this.db, { name, role: 'authorized' }, sides);
    // Beforehand, so that no request has to wait for it.
    await this.using((recogniser) => recogniser.learn(transmitter));
    if (!(await enrolTransmitter(this.db, this.name, transmitter, { actor, replacing, force }))) {
      throw new HttpError(409, `"${name}" was enrolled or revoked meanwhile. Nothing was changed.`);
    }
    return { before, after: await this.batcher.submit(sides.heldOut) };
  }

  revoke(name: string, actor: string | null): Promise<boolean> {
    return revokeTransmitter(this.db, this.name, name, actor);
  }

  async guardCosts(): Promise<Map<string, number>> {
    const roster = await this.roster();
    return (await this.using((recogniser) => recogniser.judgeFor(roster))).guardCosts();
  }

  async retrain(actor: string | null): Promise<void> {
    const roster = await this.roster();
    if (underWay(roster)) throw new HttpError(409, 'A retraining is under way already.');
    await this.retrainer.begin(roster, this.recogniser, actor);
  }

  /** After the last request has been answered. */
  async stop(): Promise<void> {
    this.stopping.abort();
    await this.loops;
    await this.decisions.flush().catch((error: unknown) => this.report(error));
    await Promise.all([this.recogniser.dispose(), this.context.watch.close()]);
  }

  /** The roster is asked for after the bursts arrived, so it holds every revocation that was acknowledged before. */
  private decide(bursts: Matrix): Promise<Verdict[]> {
    return this.using(async (recogniser) => {
      const [roster, embedding] = await Promise.all([this.roster(), recogniser.embed(bursts)]);
      return recogniser.decide(roster, embedding);
    });
  }

  /** A swap disposes of the old recogniser only when all such work has ended. */
  private using<Result>(work: (recogniser: Recogniser) => Promise<Result>): Promise<Result> {
    const result = work(this.recogniser);
    this.inUse.add(result);
    return result.finally(() => this.inUse.delete(result));
  }

  private async keepUp(): Promise<void> {
    const { db, engine, watch, retrain } = this.context;
    const roster = await watch.read();
    const { serving } = roster;
    // A gateway that was deleted and made again differs only in its enrolments.
    const isBehind = (['version', 'runKey', 'enrolments'] as const).some(
      (field) => !isDeepStrictEqual(serving[field], this.model[field]),
    );
    const next = isBehind
      ? await Recogniser.load(db, engine, serving, roster)
      : await this.retrainer.advance(roster, this.recogniser, { mayBegin: retrain });
    this.lastTrouble = undefined;
    if (!next) return;
    const replaced = this.recogniser;
    this.recogniser = next;
    await Promise.allSettled(this.inUse);
    await replaced.dispose();
  }

  private async repeat(everyMs: number, work: () => Promise<void>): Promise<void> {
    const { signal } = this.stopping;
    while (await sleep(everyMs, true, { signal }).catch(() => false)) {
      await work().catch((error: unknown) => this.report(error));
    }
  }

  /** An outage repeats itself, and is told once. */
  private report(error: unknown): void {
    const message = messageOf(error).trim() || String((error as NodeJS.ErrnoException).code);
    if (message !== this.lastTrouble) this.context.log.warn({ event: 'trouble' }, message);
    this.lastTrouble = message;
  }
}
