import { stat } from 'node:fs/promises';
import { InputError, messageOf } from '@radioprint/core';
import { inspectDataset, openDataset } from '@radioprint/datasets';
import { addDataset, countTasks, findStudy, listDatasets, readStudyRecords, studyLabel } from '@radioprint/store';
import type { Database } from '@radioprint/store';
import { check, nameSchema } from '@radioprint/study';
import { encodeArchive } from '../archive/file.js';
import { importArchive } from '../archive/import.js';
import { withoutPrivateDetails } from '../archive/privacy.js';
import { withConnection, withDatabase } from '../connection.js';
import { cacheStored } from '../dataset-cache.js';
import { formatBytes, note, plural, print } from '../output.js';
import { progressOf } from '../progress.js';
import { checkDestination, writeWholeFile } from '../whole-file.js';
import { mentionWait } from './submit.js';

interface ExportOptions {
  datasets?: boolean;
  keepPrivate?: boolean;
  force?: boolean;
}

export function exportStudy(reference: string, file: string | undefined, options: ExportOptions): Promise<void> {
  return withDatabase(async (db) => {
    const study = await findStudy(db, reference);
    const path = file ?? `${study.name}.study.gz`;
    checkDestination(path, options);
    const { runs } = progressOf(await countTasks(db, study.id));
    const records = readStudyRecords(db, study.id, options);
    await writeWholeFile(path, encodeArchive(options.keepPrivate ? records : withoutPrivateDetails(records)));
    note(`Wrote ${studyLabel(study)} to ${path} (${formatBytes((await stat(path)).size)}).`);
    if (runs.finished < runs.planned) note(`${runs.planned - runs.finished} of its runs had not finished.`);
    if (!options.datasets && !study.simulated) note('Its datasets are left out. --datasets adds them.');
  });
}

/** Under a name that no study of the user's can mean already. */
async function nameDataset(db: Database, hash: string, studyName: string): Promise<void> {
  if ((await listDatasets(db)).some((dataset) => dataset.hash === hash)) return;
  const name = `${[...studyName].slice(0, 80).join('')}-${hash.slice(0, 8)}`;
  const { path } = await cacheStored(db, hash);
  const dataset = openDataset(path);
  try {
    await addDataset(db, { name, hash, source: { study: studyName }, summary: inspectDataset(dataset) }, path);
  } finally {
    dataset.close();
  }
  note(`Its dataset is here as "${name}".`);
}

export async function importStudy(path: string, { name }: { name?: string }): Promise<void> {
  if (name !== undefined) check(nameSchema, name, '--name');
  if (!(await stat(path)).isFile()) throw new InputError(`${path} is not a file.`);
  await withConnection(async (connect) => {
    const connectAndWait = () => connect().then(async (db) => (await mentionWait(db), db));
    const { study, isNew, runs, datasets, neededDatasets } = await importArchive(connectAndWait, path, name);
    const label = studyLabel(study);
    note(
      isNew
        ? `Imported ${label}, with ${plural(runs, 'run')}. They are its author's claim: \`radioprint verify --study\` checks them.`
        : `This archive is here already, as ${label}.`,
    );
    for (const hash of datasets.intersection(neededDatasets)) {
      await nameDataset(await connect(), hash, study.name).catch((error: unknown) =>
        note(`The dataset ${hash} is stored, but has no name. ${messageOf(error)}`),
      );
    }
    print(label);
  });
}
