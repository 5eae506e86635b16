import type { Database } from '../database.js';
import type { Study } from '../generated/client.js';
import { findStudy } from '../studies.js';

/** As `findStudy`, but without Prisma, whose first query would take a fifth of a report's time. */
export async function lookUpStudy(db: Database, reference: string): Promise<Study> {
  const { rows } = await db.pool.query<Study>(
    `SELECT *, created_at AS "createdAt", submitted_at AS "submittedAt", active_until AS "activeUntil" FROM study
     WHERE $1 IN (name, name || '@' || revision) ORDER BY submitted_at DESC, id DESC LIMIT 1`,
    [reference],
  );
  return rows.at(0) ?? findStudy(db, reference);
}
