import { openDataset, writeDataset, type BurstBatch } from '@radioprint/datasets';
import {
  GATEWAY_PREFIX,
  storeArtifactFile,
  submitStudy,
  type Database,
  type GatewayTransmitter,
  type Roster,
} from '@radioprint/store';
import { planStudy, type CellSettings } from '@radioprint/study';
import type { Recogniser } from '../deciding/recogniser.js';

/** Above a new study's 0: a gateway decides worse while it waits. */
const PRIORITY = 50;

/** Revoked radios stay classes, which are never accepted. The network then learns to tell them from the others. */
export const classesOf = ({ transmitters }: Roster): GatewayTransmitter[] =>
  [...transmitters.values()].filter(({ role }) => role === 'authorized' || role === 'revoked');

async function* batchesOf({ transmitters }: Roster, recogniser: Recogniser): AsyncIterable<BurstBatch> {
  for (const { name, trainingHash, heldOutHash } of transmitters.values()) {
    for (const [side, artifact] of Object.entries({ training: trainingHash, 'held out': heldOutHash })) {
      const { data, rows } = await recogniser.read(artifact);
      const repeated = (value: string) => new Array<string>(rows).fill(value);
      yield { samples: data, transmitters: repeated(name), columns: { side: repeated(side) } };
    }
  }
}

function settingsOf(roster: Roster, name: string, version: number): CellSettings {
  const original = roster.settings as CellSettings;
  const outliers = [...roster.transmitters.values()].filter(({ role }) => role === 'outlier');
  const named = (transmitters: GatewayTransmitter[]) => ({ names: transmitters.map(({ name }) => name) });
  const { train, validation } = original.split;
  const split = {
    authorized: named(classesOf(roster)),
    ...(outliers.length > 0 && { knownOutliers: named(outliers) }),
    by: 'side',
    trainOn: ['training'],
    train,
    ...(validation !== undefined && { validation }),
  };
  // Each try has a seed of its own, or it would only find the last one's result.
  return { ...original, dataset: { name }, split, seed: original.seed + version };
}

/** Submits an ordinary study of one run, with the first run's settings. `scratch` is a path for its dataset. */
export async function submitRetraining(
  db: Database,
  { roster, recogniser, version }: { roster: Roster; recogniser: Recogniser; version: number },
  scratch: string,
): Promise<{ studyId: number; runKey: string }> {
  const { hash } = await writeDataset(
    { shape: recogniser.shape, batches: () => batchesOf(roster, recogniser) },
    scratch,
  );
  const index = openDataset(scratch);
  index.close();
  const name = `gateway-${roster.serving.gatewayName}`;
  const settings = settingsOf(roster, name, version);
  const definition = { name, repeats: 1, ...settings };
  const plan = planStudy({ name, definition, repeats: 1, keep: 'scores', axes: [], cells: [{ settings }] }, () => ({
    hash,
    index,
  }));
  await storeArtifactFile(db, hash, scratch);
  const simulated = 'simulate' in (roster.settings as CellSettings).dataset;
  const fingerprint = GATEWAY_PREFIX + plan.fingerprint;
  const { study } = await submitStudy(db, { ...plan, fingerprint, simulated }, { detached: true, priority: PRIORITY });
  return { studyId: study.id, runKey: plan.runs[0].taskKey };
}
