// A gateway's retraining is a study too, but its bursts and weights guard a live system, so browsing leaves it out.
import type { Database } from '../database.js';
import type { Study } from '../generated/client.js';
import { findRevisions, listStudies } from '../studies.js';

/** Starts the fingerprint of such a study. */
export const GATEWAY_PREFIX = 'gateway:';

export const isOpen = ({ fingerprint }: Pick<Study, 'fingerprint'>) => !fingerprint.startsWith(GATEWAY_PREFIX);

export async function findOpenStudy(db: Database, reference: string): Promise<Study> {
  return (await findRevisions(db, reference, (await listStudies(db)).filter(isOpen)))[0];
}
