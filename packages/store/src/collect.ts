import { ARTIFACT_IS_UNUSED, deleteUnusedArtifacts } from './artifacts.js';
import type { Database } from './database.js';
import { sql } from './sql.js';

/** Workers and submissions store bytes first and refer to them next, so what is this young may be about to be used. */
const IS_OLD = sql`a.created_at < now() - interval '1 hour'`;
const ARTIFACTS_PER_TRANSACTION = 200;

export interface ArtifactTally {
  artifacts: number;
  bytes: number;
}

/** The artifacts that nothing refers to: those that can be collected, and those that are still too young. */
export async function countUnusedArtifacts(db: Database): Promise<{ old: ArtifactTally; young: ArtifactTally }> {
  const tallies = await db.prisma.$queryRaw<({ isOld: boolean } & ArtifactTally)[]>`
    SELECT ${IS_OLD} AS "isOld", count(*)::int AS artifacts, sum(bytes)::float8 AS bytes
    FROM artifact a WHERE ${ARTIFACT_IS_UNUSED} GROUP BY 1`;
  const [old, young] = [true, false].map((isOld) => {
    const { artifacts = 0, bytes = 0 } = tallies.find((tally) => tally.isOld === isOld) ?? {};
    return { artifacts, bytes };
  });
  return { old, young };
}

/** Deletes the old artifacts that nothing refers to, such as a crash leaves between storing and committing. */
export async function collectArtifacts(db: Database): Promise<ArtifactTally> {
  const collected = { artifacts: 0, bytes: 0 };
  for (let after: string | undefined = ''; after !== undefined;) {
    after = await db.prisma.$transaction(async (tx): Promise<string | undefined> => {
      // Whoever is about to refer to an artifact holds a lock on it. Once we hold one, the deletion looks again.
      const found = await tx.$queryRaw<{ hash: string; bytes: number }[]>`
        SELECT hash, bytes::float8 FROM artifact a WHERE hash > ${after} AND ${IS_OLD} AND ${ARTIFACT_IS_UNUSED}
        ORDER BY hash LIMIT ${ARTIFACTS_PER_TRANSACTION} FOR UPDATE SKIP LOCKED`;
      const sizes = new Map(found.map(({ hash, bytes }) => [hash, bytes]));
      for (const hash of await deleteUnusedArtifacts(tx, [...sizes.keys()])) {
        collected.artifacts++;
        collected.bytes += sizes.get(hash)!;
      }
      return found.at(-1)?.hash;
    });
  }
  return collected;
}
