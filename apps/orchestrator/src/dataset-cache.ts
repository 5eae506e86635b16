import { createHash, randomUUID } from 'node:crypto';
import { createReadStream, existsSync } from 'node:fs';
import { mkdir, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { writeDataset, type BurstSource } from '@radioprint/datasets';
import { simulateFleet, SIMULATION_VERSION, type FleetSettings } from '@radioprint/dsp';
import { streamArtifact, type Database } from '@radioprint/store';
import { keyOf } from '@radioprint/study';
import { cacheFolder } from './home.js';

export interface CachedDataset {
  hash: string;
  path: string;
}

/** Fills a temporary file and moves it into place, so that no reader meets half a dataset. */
async function addFile(write: (path: string) => Promise<string>): Promise<CachedDataset> {
  await mkdir(cacheFolder(), { recursive: true, mode: 0o700 });
  const temporary = join(cacheFolder(), `partial-${randomUUID()}`);
  try {
    const hash = await write(temporary);
    const path = join(cacheFolder(), hash);
    await rename(temporary, path);
    return { hash, path };
  } finally {
    await rm(temporary, { force: true });
  }
}

async function intactCopy(hash: string): Promise<CachedDataset | undefined> {
  const path = join(cacheFolder(), hash);
  if (!existsSync(path)) return undefined;
  const digest = createHash('sha256');
  await pipeline(createReadStream(path, { highWaterMark: 1 << 20 }), digest);
  return digest.digest('hex') === hash ? { hash, path } : undefined;
}

export function cacheSource(source: BurstSource): Promise<CachedDataset> {
  return addFile(async (path) => (await writeDataset(source, path)).hash);
}

export async function cacheSimulation(settings: FleetSettings): Promise<CachedDataset> {
  const memo = join(cacheFolder(), `fleet-${keyOf(SIMULATION_VERSION, settings)}`);
  const knownHash = existsSync(memo) ? await readFile(memo, 'utf8') : '';
  const known = knownHash && (await intactCopy(knownHash));
  if (known) return known;
  const simulated = await cacheSource(simulateFleet(settings));
  await writeFile(memo, simulated.hash);
  return simulated;
}

const checked = new Map<string, Promise<CachedDataset>>();

/** The local copy of a stored dataset. Its hash is checked once per process, and a damaged copy is fetched again. */
export async function cacheStored(db: Database, hash: string): Promise<CachedDataset> {
  const earlier = await checked.get(hash)?.catch(() => undefined);
  if (earlier && existsSync(earlier.path)) return earlier;
  const download = async (path: string) => writeFile(path, streamArtifact(db, hash)).then(() => hash);
  const copy = intactCopy(hash).then((intact) => intact ?? addFile(download));
  checked.set(hash, copy);
  return copy;
}
