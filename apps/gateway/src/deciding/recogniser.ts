import { setImmediate } from 'node:timers/promises';
import { rowOf, type Matrix } from '@radioprint/core';
import { normalizeBursts } from '@radioprint/dsp';
import { sizeOf, type Engine } from '@radioprint/engine';
import { holdEmbedder, modelCost, type Embedder, type Embedding } from '@radioprint/models';
import { authenticate, decodeTrainedRun, type TrainedRun } from '@radioprint/pipeline';
import {
  readModelFiles,
  type Database,
  type GatewayModel,
  type ModelHashes,
  type NewTransmitter,
  type Roster,
} from '@radioprint/store';
import type { CellSettings } from '@radioprint/study';
import { atMost, readBursts } from '../bursts.js';
import { fingerprinter, type Fingerprinter } from './fingerprints.js';
import { fitGate } from './gate.js';
import { Judge } from './judge.js';
import { Neighbours, type Member } from './neighbours.js';
import type { Verdict } from './verdict.js';

/** Of one transmitter. They bound the time of a search, and of an enrolment. */
const MOST_REFERENCES = 300;
const MOST_TO_CALIBRATE = 60;

/** One version of the network, with the enrolments' fingerprints in its features. It decides under any roster. */
export class Recogniser {
  private readonly fingerprints: Fingerprinter;
  private readonly neighbours: Neighbours;
  /** By enrolment. */
  private readonly members = new Map<string, Promise<Member>>();
  private readonly judges = new WeakMap<Roster, Promise<Judge>>();

  private constructor(
    private readonly db: Database,
    readonly stored: GatewayModel & ModelHashes,
    private readonly run: TrainedRun,
    private readonly embedder: Embedder,
  ) {
    this.fingerprints = fingerprinter(modelCost(run.model.spec).featureSize);
    this.neighbours = new Neighbours(this.fingerprints.dimensions);
  }

  /** Ready to decide under `roster`. */
  static async load(db: Database, engine: Engine, stored: Recogniser['stored'], roster: Roster): Promise<Recogniser> {
    const run = decodeTrainedRun((roster.settings as CellSettings).input, await readModelFiles(db, stored));
    const recogniser = new Recogniser(db, stored, run, await holdEmbedder(engine, run.model));
    await recogniser.judgeFor(roster).catch(async (error: unknown) => {
      await recogniser.dispose();
      throw error;
    });
    return recogniser;
  }

  get shape(): readonly number[] {
    return this.run.model.spec.inputShape;
  }

  read(artifact: string): Promise<Matrix> {
    return readBursts(this.db, artifact, sizeOf(this.shape));
  }

  /** Of bursts as they were received. */
  embed(bursts: Matrix): Promise<Embedding> {
    const inputs = { ...bursts, data: bursts.data.slice() };
    normalizeBursts(inputs, this.run.input.normalize);
    return this.embedder.embed(inputs);
  }

  async decide(roster: Roster, embedding: Embedding): Promise<Verdict[]> {
    const judge = await this.judgeFor(roster);
    const { authenticator } = this.run;
    const { labels, identities, scores } = authenticate(authenticator, embedding);
    return Array.from(labels, (label, row) => {
      const identity = authenticator.authorized.at(label) ?? null;
      const network: Verdict = {
        accepted: identity !== null,
        identity,
        nearest: authenticator.authorized.at(identities[row]) ?? null,
        reason: identity === null ? 'unknown' : null,
        score: scores[row],
        model: 'network',
        version: this.stored.version,
      };
      return judge.decide(network, this.fingerprints.of(rowOf(embedding.features, row)));
    });
  }

  /** Indexes an enrolment. That changes no decision until a roster holds it. */
  learn(transmitter: NewTransmitter): Promise<Member> {
    return remembered(this.members, transmitter.enrolment, async () => {
      const { name, role, enrolment, trainingHash, heldOutHash } = transmitter;
      const fingerprintsOf = async (artifact: string, most: number) =>
        this.fingerprints.ofRows((await this.embed(atMost(await this.read(artifact), most))).features);
      const references = await fingerprintsOf(trainingHash, MOST_REFERENCES);
      const heldOut = await fingerprintsOf(heldOutHash, MOST_TO_CALIBRATE);
      await setImmediate();
      const isNewcomer = role !== 'outlier' && !this.stored.enrolments.includes(enrolment);
      const member = { name, heldOut, gate: isNewcomer ? fitGate(references, heldOut) : undefined };
      await this.neighbours.add(member, references);
      return member;
    });
  }

  dispose(): Promise<void> {
    return this.embedder.dispose();
  }

  judgeFor(roster: Roster): Promise<Judge> {
    return remembered(this.judges, roster, async () => {
      const standing = { enrolled: new Map<string, Member>(), revoked: new Set<Member>(), outliers: [] as Member[] };
      for (const transmitter of roster.transmitters.values()) {
        if (transmitter.role === 'stranger') continue;
        const member = await this.learn(transmitter);
        if (transmitter.role === 'outlier') standing.outliers.push(member);
        else standing.enrolled.set(member.name, member);
        if (transmitter.role === 'revoked') standing.revoked.add(member);
      }
      return new Judge(this.neighbours, standing);
    });
  }
}

/** Does the work once for all who ask. A failure is forgotten, so that an outage does not outlast itself. */
function remembered<Key, Value>(
  memory: Pick<Map<Key, Promise<Value>>, 'getOrInsertComputed' | 'delete'>,
  key: Key,
  work: () => Promise<Value>,
): Promise<Value> {
  return memory.getOrInsertComputed(key, () =>
    work().catch((error: unknown) => {
      memory.delete(key);
      throw error;
    }),
  );
}
