import { resolve } from 'node:path';
import {
  importOptionsSchema,
  inspectDataset,
  openDataset,
  openRecordings,
  type DatasetSummary,
} from '@radioprint/datasets';
import { addDataset, findDataset, listDatasets } from '@radioprint/store';
import { check, nameSchema } from '@radioprint/study';
import { withDatabase } from '../connection.js';
import { cacheSource } from '../dataset-cache.js';
import { alignColumns, note, plural, print, printJson } from '../output.js';

const LISTED_VALUES = 200;

function countsText(counts: Record<string, number>): string {
  const entries = Object.entries(counts);
  const listed = entries.slice(0, LISTED_VALUES).map(([value, bursts]) => `${value} (${bursts})`);
  return `${entries.length}: ${listed.join(', ')}${entries.length > LISTED_VALUES ? ', …' : ''}`;
}

function printSummary(name: string, hash: string, summary: DatasetSummary, format: string): void {
  if (format === 'json') return printJson({ name, hash, ...summary });
  print(
    alignColumns([
      ['name', name],
      ['hash', hash],
      ['bursts', `${summary.bursts}`],
      ['samples', `${summary.samples} (shape ${summary.shape.join('×')})`],
      ['meanPower', summary.meanPower.toPrecision(6)],
      ['transmitters', countsText(summary.transmitters)],
      ...Object.entries(summary.columns).map(([column, counts]) => [`column ${column}`, countsText(counts)]),
      ...summary.warnings.map((warning) => ['warning', warning]),
    ]),
  );
}

export async function importRecordings(
  paths: string[],
  { name, format, ...flags }: { name: string; format: string },
): Promise<void> {
  check(nameSchema, name, '--name');
  const options = check(importOptionsSchema, flags);
  const { hash, path } = await cacheSource(await openRecordings(paths, options));
  const dataset = openDataset(path);
  const summary = inspectDataset(dataset);
  dataset.close();
  const origin = { paths: paths.map((given) => resolve(given)), options };
  await withDatabase((db) => addDataset(db, { name, hash, source: origin, summary }, path));
  printSummary(name, hash, summary, format);
}

export function inspect(name: string, options: { format: string }): Promise<void> {
  return withDatabase(async (db) => {
    const { hash, summary } = await findDataset(db, name);
    printSummary(name, hash, summary as unknown as DatasetSummary, options.format);
  });
}

export function list(options: { format: string }): Promise<void> {
  return withDatabase(async (db) => {
    const datasets = (await listDatasets(db)).map(({ name, hash, source, summary, createdAt }) => {
      const { bursts, shape, transmitters } = summary as unknown as DatasetSummary;
      return {
        name,
        hash,
        bursts,
        shape,
        transmitters: Object.keys(transmitters).length,
        source,
        importedAt: createdAt,
      };
    });
    if (options.format === 'json') return printJson(datasets);
    if (datasets.length === 0) return note('There are no datasets yet. Add one with `radioprint dataset import`.');
    print(
      alignColumns(
        datasets.map(({ name, hash, bursts, shape, transmitters }) => [
          name,
          `${plural(bursts, 'burst')} of ${shape.join('×')}`,
          plural(transmitters, 'transmitter'),
          hash.slice(0, 12),
        ]),
      ),
    );
  });
}
