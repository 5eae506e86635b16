import { InputError, nearestName } from '@radioprint/core';
import { deleteUnusedArtifacts, storeArtifactFile } from './artifacts.js';
import { changeCatalogue, type Database } from './database.js';
import type { Dataset } from './generated/client.js';

/** Importing the same bursts again changes nothing. Other bursts under a name that is taken are refused. */
export async function addDataset(
  db: Database,
  dataset: { name: string; hash: string; source: object; summary: object },
  path: string,
): Promise<void> {
  const { name, hash } = dataset;
  const refuseIfTaken = async () => {
    if (await db.prisma.dataset.findFirst({ where: { name, hash: { not: hash } } })) {
      throw new InputError(
        `The dataset "${name}" exists, with other bursts. Choose another --name, or \`radioprint dataset delete ${name}\`.`,
      );
    }
  };
  await refuseIfTaken();
  await storeArtifactFile(db, hash, path);
  await db.prisma.dataset.createMany({ data: dataset, skipDuplicates: true });
  // Another import may have taken the name during the upload.
  await refuseIfTaken();
}

export function listDatasets(db: Database): Promise<Dataset[]> {
  return db.prisma.dataset.findMany({ orderBy: { name: 'asc' } });
}

export async function findDataset(db: Database, name: string): Promise<Dataset> {
  const dataset = await db.prisma.dataset.findUnique({ where: { name } });
  if (dataset) return dataset;
  const names = (await listDatasets(db)).map((other) => other.name);
  const hint = names.length
    ? `Did you mean "${nearestName(name, names)}"?`
    : 'Add it with `radioprint dataset import`.';
  throw new InputError(`There is no dataset "${name}". ${hint}`);
}

/** Frees the name. The bursts stay as long as a study uses them. Returns the artifacts that went. */
export async function deleteDataset(db: Database, name: string): Promise<string[]> {
  const { hash } = await findDataset(db, name);
  return changeCatalogue(db, async (tx) => {
    await tx.dataset.deleteMany({ where: { name } });
    return deleteUnusedArtifacts(tx, [hash]);
  });
}
