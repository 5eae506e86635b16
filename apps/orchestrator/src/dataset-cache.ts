import { createHash, randomUUID } from 'node:crypto';
import { closeSync, createReadStream, existsSync, fstatSync, openSync, statSync, type Stats } from 'node:fs';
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

const statIfPresent = (path: string) => statSync(path, { throwIfNoEntry: false });

async function intactCopy(hash: string): Promise<CheckedDataset | undefined> {
  const path = join(cacheFolder(), hash);
  const file = statIfPresent(path);
  if (!file) return undefined;
  const digest = createHash('sha256');
  await pipeline(createReadStream(path, { highWaterMark: 1 << 20 }), digest);
  return digest.digest('hex') === hash ? { hash, path, file } : undefined;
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

/** A copy whose hash was right when its file looked like this. */
export interface CheckedDataset extends CachedDataset {
  file: Stats;
}

const NO_ROOM = ['ENOSPC', 'EDQUOT'];

async function download(db: Database, hash: string): Promise<void> {
  const fetch = () => addFile((path) => writeFile(path, streamArtifact(db, hash)).then(() => hash));
  try {
    await fetch();
  } catch (error) {
    if (!NO_ROOM.includes((error as NodeJS.ErrnoException).code ?? '')) throw error;
    // A process that has one of these open reads on, and any other fetches it again.
    const others = (await readdir(cacheFolder())).filter((name) => /^[0-9a-f]{64}$/.test(name));
    for (const name of others) await rm(join(cacheFolder(), name), { force: true });
    await fetch();
  }
}

const sameContent = (a: Stats, b: Stats) => a.ino === b.ino && a.size === b.size && a.mtimeMs === b.mtimeMs;

async function checkCopy(db: Database, hash: string, earlier?: CheckedDataset): Promise<CheckedDataset> {
  const file = earlier && statIfPresent(earlier.path);
  if (file && sameContent(file, earlier.file) && file.ctimeMs === earlier.file.ctimeMs) return earlier;
  const copy = (await intactCopy(hash)) ?? (await download(db, hash).then(() => intactCopy(hash)));
  if (copy) return copy;
  throw new Error(`The copy of dataset ${hash} in ${cacheFolder()} was damaged as soon as it was written.`);
}

const checked = new Map<string, Promise<CheckedDataset>>();

/** The local copy of a stored dataset. Its hash is checked whenever its file has changed, and a damaged copy is fetched again. */
export function cacheStored(db: Database, hash: string): Promise<CheckedDataset> {
  const earlier = Promise.resolve(checked.get(hash)).catch(() => undefined);
  const copy = earlier.then((known) => checkCopy(db, hash, known));
  checked.set(hash, copy);
  return copy;
}

/** Lends a test of whether the copy has been written to since its check. Deleting or replacing it harms no reader. */
export async function watchingCopy<Result>(
  { path, file }: CheckedDataset,
  use: (isIntact: () => boolean) => Promise<Result>,
): Promise<Result> {
  const descriptor = openSync(path, 'r');
  try {
    return await use(() => sameContent(fstatSync(descriptor), file));
  } finally {
    closeSync(descriptor);
  }
}
