import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { InputError } from '@radioprint/core';
import { deleteDataset, deleteStudies, findRevisions, studyLabel } from '@radioprint/store';
import { withDatabase } from '../connection.js';
import { cacheFolder } from '../home.js';
import { note, plural } from '../output.js';
import { mentionWait } from './submit.js';

async function dropCachedCopies(hashes: string[]): Promise<void> {
  for (const hash of hashes) await rm(join(cacheFolder(), hash), { force: true });
}

export function study(reference: string, options: { all?: boolean }): Promise<void> {
  return withDatabase(async (db) => {
    const revisions = await findRevisions(db, reference);
    const labels = revisions.map(studyLabel).join(', ');
    if (revisions.length > 1 && !options.all) {
      throw new InputError(`"${reference}" has several revisions: ${labels}. Name one, or add --all.`);
    }
    await mentionWait(db);
    const { tasks, artifacts } = await deleteStudies(
      db,
      revisions.map((revision) => revision.id),
    );
    await dropCachedCopies(artifacts);
    note(
      `Deleted ${labels}, with ${plural(tasks, 'task')} and ${plural(artifacts.length, 'artifact')} that nothing else needs.`,
    );
  });
}

export function dataset(name: string): Promise<void> {
  return withDatabase(async (db) => {
    const deleted = await deleteDataset(db, name);
    await dropCachedCopies(deleted);
    note(
      `Deleted "${name}".${deleted.length ? '' : ' Its bursts stay stored for as long as something else uses them.'}`,
    );
  });
}
