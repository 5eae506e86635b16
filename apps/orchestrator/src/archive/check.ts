import { createHash, type Hash } from 'node:crypto';
import type { StudyRecord, TaskRecord } from '@radioprint/store';
import { embeddingsKey } from '@radioprint/study';
import { damaged, decodeArchive } from './file.js';
import { recordSchema } from './schema.js';

export interface ArchiveContents {
  study?: StudyRecord & { type: 'study' };
  cells: number;
  runs: number;
  /** The hashes of those that it holds, and of those that its tasks need. */
  datasets: Set<string>;
  neededDatasets: Set<string>;
  /** The training and split of each embed task, from which its key is made. */
  embeds: Map<string, [trainKey: string, splitKey: string]>;
  /** Covers all but the bytes of artifacts, which their hashes stand for, and the datasets. */
  digest: Hash;
}

export const noContents = (): ArchiveContents => ({
  cells: 0,
  runs: 0,
  datasets: new Set(),
  neededDatasets: new Set(),
  embeds: new Map(),
  digest: createHash('sha256'),
});

/** The archive's records, each checked against those before it. It is sound only if this ends without an error. */
export async function* checkedRecords(path: string, contents: ArchiveContents): AsyncIterable<StudyRecord> {
  const [splits, artifacts] = [new Set<string>(), new Set<string>()];
  const tasks = new Map<string, Pick<TaskRecord, 'kind' | 'inputKey'>>();
  let open: { hash: string; left: number; digest: Hash } | undefined;
  function require(holds: unknown, otherwise: string): asserts holds {
    if (!holds) throw damaged(path, otherwise);
  }

  function check(record: StudyRecord): void {
    require((record.type === 'study') === !contents.study, 'it must start with its one study');
    require((record.type === 'chunk') === Boolean(open), 'an artifact does not have its stated size');
    switch (record.type) {
      case 'study':
        contents.study = record;
        break;
      case 'cell':
        require(record.position === contents.cells++ && contents.runs === 0, 'its cells are out of order');
        break;
      case 'split':
        splits.add(record.key);
        break;
      case 'artifact':
      case 'dataset':
        (record.type === 'dataset' ? contents.datasets : artifacts).add(record.hash);
        open = { hash: record.hash, left: record.bytes, digest: createHash('sha256') };
        break;
      case 'chunk': {
        const bytes = Buffer.from(record.data, 'base64');
        open!.digest.update(bytes);
        open!.left -= bytes.length;
        break;
      }
      case 'task': {
        const { key, kind, inputKey, datasetHash } = record;
        require(kind === 'train'
          ? inputKey === null
          : tasks.get(inputKey!)?.kind === 'train', 'a task lacks its training');
        require(Object.values(record.artifacts).every((hash) => artifacts.has(hash)), 'a task lacks an artifact');
        tasks.set(key, { kind, inputKey });
        contents.neededDatasets.add(datasetHash);
        break;
      }
      case 'run': {
        const { cellPosition, repeat, taskKey, splitKey } = record;
        const { repeats } = contents.study!;
        const task = tasks.get(taskKey);
        require(repeat < repeats &&
          cellPosition * repeats + repeat === contents.runs++, 'a run is missing or out of order');
        require(task?.kind === 'evaluate' && splits.has(splitKey), 'a run lacks its task or split');
        const embedKey = embeddingsKey(task.inputKey!, splitKey);
        if (tasks.get(embedKey)?.kind === 'embed') contents.embeds.set(embedKey, [task.inputKey!, splitKey]);
      }
    }
    if (!open || open.left > 0) return;
    // Other studies find an artifact by its hash, and would take these bytes for their own.
    require(open.left === 0 && open.digest.digest('hex') === open.hash, 'an artifact does not match its hash');
    open = undefined;
  }

  for await (const line of decodeArchive(path)) {
    const { data: record, error } = recordSchema.safeParse(line);
    if (error)
      throw damaged(path, `a record is malformed (${error.issues[0].path.join('.')}: ${error.issues[0].message})`);
    check(record);
    if (record.type !== 'chunk' && record.type !== 'dataset') contents.digest.update(JSON.stringify(record));
    yield record;
  }
  require(!open && contents.runs > 0 && contents.runs === contents.cells * contents.study!.repeats, 'runs are missing');
}
