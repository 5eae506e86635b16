import { InputError } from '@radioprint/core';
import { readArtifact } from '../artifacts.js';
import type { Database } from '../database.js';
import { findRun, type StoredRun } from '../runs.js';

export interface ModelHashes {
  weightsHash: string;
  detectorHash: string;
}

export type FinishedRun = StoredRun & ModelHashes;

/** A run that has a model. An evaluation that adapted the network stored its own weights, and those count. */
export async function findFinishedRun(db: Database, id: string): Promise<FinishedRun> {
  const run = await findRun(db, id);
  const { evaluation, training } = run;
  if (evaluation.status !== 'succeeded') {
    throw new InputError(
      `Run ${id} has no model, because it is ${evaluation.status}. ${evaluation.reason ?? ''}`.trim(),
    );
  }
  const artifacts = [...evaluation.artifacts, ...training.artifacts];
  function hashOf(role: string): string {
    const hash = artifacts.find((artifact) => artifact.role === role)?.hash;
    if (hash) return hash;
    throw new InputError(`Run ${id} was stored without its ${role}. Run its study here to get a model.`);
  }
  return { ...run, weightsHash: hashOf('weights'), detectorHash: hashOf('detector') };
}

export async function readModelFiles(db: Database, { weightsHash, detectorHash }: ModelHashes) {
  return { weights: await readArtifact(db, weightsHash), detector: await readArtifact(db, detectorHash) };
}
