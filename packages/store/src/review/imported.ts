// An imported study is someone else's claim. Its rows have keys of their own, so no local study ever reuses them.
import type { Database } from '../database.js';
import type { Study } from '../generated/client.js';

/** The queue of an imported task, which no worker serves, and the start of an imported study's fingerprint. */
export const IMPORTED = 'imported';

export const isImported = ({ fingerprint }: Pick<Study, 'fingerprint'>) => fingerprint.startsWith(`${IMPORTED}:`);

/**
 * Of the enclosing query's `task`. An imported task names its dataset in its spec, and refers to a stand-in while the
 * bursts are not here: a row under their own hash would make a later import of them store nothing.
 */
export const DATASET_HASH = `CASE WHEN task.queue = '${IMPORTED}' THEN task.spec->>'datasetHash' ELSE task.dataset_hash END`;

export async function hasArtifact(db: Database, hash: string): Promise<boolean> {
  return (await db.prisma.artifact.count({ where: { hash } })) > 0;
}
