import { streamRuns, type Database } from '@radioprint/store';
import { parseCondition } from '../../query/conditions.js';
import { fieldsOf, findField } from '../../query/fields.js';
import { isPathAxis } from '../private-paths.js';

/** Checks a query against the fields that can hold no path, and gives the names of its columns. */
export async function queryColumns(db: Database, query: { studyIds: number[]; where: string[]; fields?: string }) {
  const all = await Array.fromAsync(
    streamRuns(db, query.studyIds, async function* (source) {
      yield* (await fieldsOf(source)).fields;
    }),
  );
  const open = all.filter(({ name }) => name !== 'reason' && name !== 'dataset.labels' && !isPathAxis(name));
  for (const condition of query.where) parseCondition(open, condition);
  const chosen = query.fields?.split(',').map((name) => open[findField(open, name)]) ?? open;
  return chosen.map(({ name }) => name);
}
