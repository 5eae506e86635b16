import { importStudy, RUN_ID_LENGTH, type Database, type StudyRecord } from '@radioprint/store';
import { embeddingsKey, keyOf } from '@radioprint/study';
import { checkedRecords, noContents, type ArchiveContents } from './check.js';
import { damaged } from './file.js';

const HASH_LENGTH = 64;
/** Postgres's classes of error for bad values and broken constraints. */
const BAD_ROWS = /^2[23]\w{3}$/;

/**
 * Gives the records keys that no plan and no other import can have, so that a claim never stands in for a result. A task
 * keeps the start that is its run's id, and a split the start by which `compare` pairs it.
 */
function rekeyer(salt: string, embeds: ArchiveContents['embeds']): (record: StudyRecord) => StudyRecord {
  const splitKey = (key: string) => `${key.slice(0, HASH_LENGTH)}-${keyOf(salt, key).slice(0, 16)}`;
  const taskKey = (key: string): string => {
    const embed = embeds.get(key);
    if (embed) return embeddingsKey(taskKey(embed[0]), splitKey(embed[1]));
    return key.slice(0, RUN_ID_LENGTH) + keyOf(salt, key).slice(RUN_ID_LENGTH);
  };
  return (record) => {
    if (record.type === 'split') return { ...record, key: splitKey(record.key) };
    if (record.type === 'run')
      return { ...record, taskKey: taskKey(record.taskKey), splitKey: splitKey(record.splitKey) };
    if (record.type !== 'task') return record;
    return { ...record, key: taskKey(record.key), inputKey: record.inputKey && taskKey(record.inputKey) };
  };
}

/** Reads the file twice: all of it is checked before the database is touched. */
export async function importArchive(connect: () => Promise<Database>, path: string, name?: string) {
  const contents = noContents();
  for await (const record of checkedRecords(path, contents)) void record;
  const digest = contents.digest.digest('hex');

  async function* records(salt: string) {
    const [again, rekey] = [noContents(), rekeyer(salt, contents.embeds)];
    for await (const record of checkedRecords(path, again)) yield rekey(record);
    if (again.digest.digest('hex') !== digest) throw damaged(path, 'it changed while it was read');
  }
  const stored = await importStudy(await connect(), { study: contents.study!, digest, name, records }).catch(
    (error: NodeJS.ErrnoException) => {
      throw BAD_ROWS.test(error.code ?? '') ? damaged(path, error.message) : error;
    },
  );
  const { runs, datasets, neededDatasets } = contents;
  return { ...stored, runs, datasets, neededDatasets };
}
