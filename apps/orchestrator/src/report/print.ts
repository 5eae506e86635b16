import { InputError } from '@radioprint/core';
import { listFailures, readCellResults, type Database, type Study, type StudyCells } from '@radioprint/store';
import { note, plural, print } from '../output.js';
import { formatRuns, formatTable, narrowReport, studyReport } from './index.js';
import type { Format, Spread, TableOptions } from './index.js';
import { IMPORT_CAVEAT, tableOf } from './study-table.js';

export interface ReportOptions extends TableOptions {
  format: Format;
  runs?: boolean;
  error?: Spread;
}

export async function printReport(
  db: Database,
  study: Study,
  options: ReportOptions,
  stored?: StudyCells,
): Promise<void> {
  const { format, where } = options;
  if (options.runs && (options.rows ?? options.columns)) {
    throw new InputError('--rows and --columns lay out the summary of cells. Leave out --runs.');
  }
  const forMachines = format === 'json' || format === 'csv';
  const table = tableOf(study, stored ?? (await readCellResults(db, study.id)), {
    ...options,
    metrics: options.metrics ?? (forMachines ? 'all' : undefined),
  });
  if (options.runs) {
    const report = narrowReport(await studyReport(db, study), { metrics: table.metrics.join(), where });
    const cells = report.cells.map((cell, i) => ({ ...table.cells[i], ...cell }));
    print(formatRuns({ ...report, cells }, format));
  } else {
    print(formatTable(table, format, options.error));
  }
  for (const caveat of table.caveats) if (!forMachines || caveat === IMPORT_CAVEAT) note(caveat);
  if (!where?.length && table.cells.every((cell) => cell.n === cell.planned)) return;
  for (const { runs, status, reason } of await listFailures(db, study.id))
    note(`${plural(runs, 'run')} ${status}. ${reason}`);
}
