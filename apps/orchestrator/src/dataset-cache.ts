import { createHash, randomUUID } from 'node:crypto';
import { createReadStream, existsSync } from 'node:fs';
import { mkdir, readdir, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { writeDataset, type BurstSource } from '@radioprint/datasets';
import { simulateFleet, SIMULATION_VERSION, type FleetSettings } from '@radioprint/dsp';
import { streamArtifact, type Database } from '@radioprint/store';
import { keyOf } from '@radioprint/study';
import { cacheFolder } from './home.js';
import { note } from './output.js';

export interface CachedDataset {
  hash: string;
  path: string;
}

const ABANDONED_AFTER_MS = 24 * 3600 * 1000;

/** Lends a path for a file, which is removed afterwards. What killed processes have left is removed a day later. */
export async function withScratchFile<Result>(use: (path: string) => Promise<Result>): Promise<Result> {
  const folder = join(cacheFolder(), 'scratch');
  await mkdir(folder, { recursive: true, mode: 0o700 });
  for (const name of await readdir(folder)) {
    if (Date.now() - Number.parseInt(name) > ABANDONED_AFTER_MS) await rm(join(folder, name), { force: true });
  }
  const path = join(folder, `${Date.now()}-${randomUUID()}`);
  try {
    return await use(path);
  } finally {
    await rm(path, { force: true });
  }
}

/** Fills a scratch file and moves it into place, so that no reader meets half a dataset. */
function addFile(write: (path: string) => Promise<string>): Promise<CachedDataset> {
  return withScratchFile(async (scratch) => {
    const hash = await write(scratch);
    const path = join(cacheFolder(), hash);
    await rename(scratch, path);
    return { hash, path };
  });
}

async function intactCopy(hash: string): Promise<CachedDataset | undefined> {
  const path = join(cacheFolder(), hash);
  if (!existsSync(path)) return undefined;
  const digest = createHash('sha256');
  await pipeline(createReadStream(path, { highWaterMark: 1 << 20 }), digest);
  return digest.digest('hex') === hash ? { hash, path } : undefined;
}

/** Writes the bursts, tells the user how they were read, and returns their hash. */
export async function writeSource(source: BurstSource, path: string): Promise<string> {
  const { hash } = await writeDataset(source, path);
  source.notes?.forEach((text) => note(text));
  return hash;
}

export function cacheSource(source: BurstSource): Promise<CachedDataset> {
  return addFile((path) => writeSource(source, path));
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
