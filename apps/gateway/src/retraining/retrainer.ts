import { InputError } from '@radioprint/core';
import type { Engine } from '@radioprint/engine';
import {
  beginRetraining,
  endRetraining,
  findFinishedRun,
  inspectRetraining,
  swapModel,
  type Database,
  type GatewayModel,
  type Roster,
  type RosterWatch,
} from '@radioprint/store';
import type { Logger } from 'pino';
import { Recogniser } from '../deciding/recogniser.js';
import { classesOf, submitRetraining } from './study.js';
import { objectionTo, scorecardOf } from './validation.js';

/** For one set of enrolments, each with another seed. */
const MOST_TRIES = 3;
/** Enrolments often come several at a time, and one training serves them all. */
const GATHER_MS = 1000;

export interface RetrainerContext {
  db: Database;
  engine: Engine;
  watch: RosterWatch;
  log: Logger;
  /** Whether this process starts a worker for a retraining that no other takes. */
  hasOwnWorker: boolean;
  /** Lends a path for a file, which is removed afterwards. */
  withScratchFile<Result>(use: (path: string) => Promise<Result>): Promise<Result>;
}

/** Whether some radio still depends on LSH, and another training is worth a try. */
export function wantsRetraining(roster: Roster): boolean {
  const covers = ({ enrolments }: GatewayModel) =>
    classesOf(roster).every(({ enrolment }) => enrolments.includes(enrolment));
  return !covers(roster.serving) && roster.retrainings.filter(covers).length < MOST_TRIES;
}

export const underWay = ({ retrainings }: Roster): GatewayModel | undefined =>
  retrainings.find(({ status }) => status === 'training');

/** All its state is in Postgres, so any process of a gateway may take any step, also after a crash. */
export class Retrainer {
  private wantedSince?: number;
  private lastObstacle?: string | null;

  constructor(private readonly context: RetrainerContext) {}

  /** Takes the next step, if one is due. Gives the recogniser that has just been swapped in, if one has. */
  async advance(roster: Roster, recogniser: Recogniser, { mayBegin }: { mayBegin: boolean }) {
    const model = underWay(roster);
    if (model) return this.follow(model, recogniser);
    this.wantedSince = mayBegin && wantsRetraining(roster) ? (this.wantedSince ?? performance.now()) : undefined;
    if (performance.now() - (this.wantedSince ?? Infinity) >= GATHER_MS) await this.begin(roster, recogniser, null);
    return undefined;
  }

  async begin(roster: Roster, recogniser: Recogniser, actor: string | null): Promise<void> {
    const { db, log } = this.context;
    this.wantedSince = this.lastObstacle = undefined;
    const { gatewayName, version: latest } = roster.retrainings.at(-1) ?? roster.serving;
    const model = { gatewayName, version: latest + 1, enrolments: classesOf(roster).map(({ enrolment }) => enrolment) };
    const { version } = model;
    try {
      const study = await this.context.withScratchFile((path) =>
        submitRetraining(db, { roster, recogniser, version }, path),
      );
      if (await beginRetraining(db, { ...model, ...study }, actor))
        log.info({ event: 'retraining', version }, 'Retraining.');
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      if (await beginRetraining(db, model, actor)) await this.end(model, { status: 'failed', reason: error.message });
    }
  }

  private async follow(model: GatewayModel, serving: Recogniser): Promise<Recogniser | undefined> {
    const { state, reason } = await inspectRetraining(this.context.db, model, this.context.hasOwnWorker);
    if (state === 'waiting' && reason !== this.lastObstacle) this.context.log.warn({ event: 'waiting' }, reason!);
    this.lastObstacle = reason;
    if (state === 'failed') return this.end(model, { status: 'failed', reason: reason ?? 'The training failed.' });
    if (state !== 'trained') return undefined;
    return this.tryCandidate(model, serving).catch((error: unknown) => {
      if (!(error instanceof InputError)) throw error;
      return this.end(model, { status: 'failed', reason: error.message });
    });
  }

  /** It is judged under the roster of this moment, which may hold changes that were made while it trained. */
  private async tryCandidate(model: GatewayModel, serving: Recogniser): Promise<Recogniser | undefined> {
    const { db, engine, watch, log } = this.context;
    const { weightsHash, detectorHash } = await findFinishedRun(db, model.runKey!);
    const hashes = { weightsHash, detectorHash };
    const roster = await watch.read();
    const candidate = await Recogniser.load(db, engine, { ...model, ...hashes }, roster);
    let swapped = false;
    try {
      const validation = {
        candidate: await scorecardOf(candidate, roster),
        serving: await scorecardOf(serving, roster),
      };
      const reason = objectionTo(validation.candidate, validation.serving);
      if (reason) return await this.end(model, { status: 'rejected', reason, validation });
      swapped = await swapModel(db, model, hashes, { stamp: roster.stamp, validation });
      if (swapped) log.info({ event: 'swapped', version: model.version }, 'The retrained network has taken over.');
      return swapped ? candidate : undefined;
    } finally {
      if (!swapped) await candidate.dispose();
    }
  }

  private async end(model: Parameters<typeof endRetraining>[1], outcome: Parameters<typeof endRetraining>[2]) {
    if (await endRetraining(this.context.db, model, outcome)) {
      this.context.log.warn({ event: outcome.status, version: model.version }, outcome.reason);
    }
    return undefined;
  }
}
