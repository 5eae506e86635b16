import { findStudy, isImported, listStudies, streamRuns } from '@radioprint/store';
import type { Database, RunSource, Study } from '@radioprint/store';
import { parseCondition } from './conditions.js';
import { fieldsOf, findField, RUN_FIELDS, settingsOf, type Field } from './fields.js';
import { QUERY_WRITERS, type QueryFormat } from './writers.js';

export { QUERY_MEDIA_TYPES, type QueryFormat } from './writers.js';

export interface QueryOptions {
  format: QueryFormat;
  /** Each is NAME or NAME@REVISION. By default, every revision of every study. */
  studies?: string[];
  /** A run must pass them all. */
  where?: string[];
  /** Names separated by commas. By default, all. */
  fields?: string;
  limit?: number;
}

/** A value or null for each of RUN_FIELDS, then each setting, then each metric. */
async function* rowsOf(source: RunSource, stored: Study[], settings: Field[], metrics: Field[]) {
  const studies = new Map(stored.map((study) => [study.id, study]));
  const latest = new Map(stored.toReversed().map((study) => [study.name, study.id]));
  const valuesIn = (fields: Field[], found: Map<string, unknown>) => fields.map(({ name }) => found.get(name) ?? null);
  let ofCell: unknown[] = [];
  for await (const runs of source.runs()) {
    yield runs.map((run) => {
      const study = studies.get(run.studyId)!;
      if (run.cell) ofCell = valuesIn(settings, new Map(settingsOf(run.cell)));
      const identity: Record<keyof typeof RUN_FIELDS, unknown> = {
        study: study.name,
        revision: study.revision,
        latest: latest.get(study.name) === study.id,
        simulated: study.simulated,
        imported: isImported(study),
        run: run.id,
        cell: run.cellPosition,
        repeat: run.repeat,
        status: run.status,
        reason: run.reason,
        datasetHash: run.datasetHash,
        authorizedNames: run.authorized,
        unknownNames: run.unknown,
        addedNames: run.added,
        revokedNames: run.revoked,
      };
      return Object.values(identity).concat(ofCell, valuesIn(metrics, new Map(run.metrics)));
    });
  }
}

/**
 * The matching runs as the bytes of a file, in flat memory. Bad input is thrown before the first bytes. From the first
 * read it holds a connection, until it ends or its `return` is called, as `Readable.from` and `for await` do.
 */
export async function* queryRuns(db: Database, options: QueryOptions): AsyncGenerator<Uint8Array> {
  const { format, studies = [], where = [], limit = Infinity } = options;
  const named = await Promise.all(studies.map((reference) => findStudy(db, reference)));
  const stored = await listStudies(db);
  const ids = (named.length > 0 ? named : stored).map((study) => study.id);

  yield* streamRuns(db, ids, async function* (source) {
    const { fields, settings, metrics } = await fieldsOf(source);
    const tests = where.map((condition) => parseCondition(fields, condition));
    const chosen = [...new Set(options.fields?.split(',').map((name) => findField(fields, name)) ?? fields.keys())];

    async function* matching() {
      let left = limit;
      if (left === 0) return;
      for await (const rows of rowsOf(source, stored, settings, metrics)) {
        const passed = rows.filter((row) => tests.every((test) => test(row))).slice(0, left);
        if (passed.length > 0) yield options.fields ? passed.map((row) => chosen.map((at) => row[at])) : passed;
        if ((left -= passed.length) === 0) return;
      }
    }
    const columns = chosen.map((at) => fields[at]);
    yield* QUERY_WRITERS[format](columns, matching());
  });
}
