import { InputError } from '@radioprint/core';
import { listFailures, readResults, type Database, type Study } from '@radioprint/store';
import { note, plural, print, printJson } from '../output.js';
import { aggregate, chooseMetrics, type Report } from './aggregate.js';
import { cellCsv, cellTable, pivotTable, runCsv, runTable } from './layout.js';
import { TABLE_WRITERS, type Format } from './tables.js';

// Macro F1 is high even when nothing is rejected, so the false-accept rate always stands beside it.
const HEADLINE_METRICS = 'f1,knownRecall,falseAcceptRate,auroc';
const CHANGE_HEADLINE_METRICS =
  'accuracyBefore,accuracy,outlierPrecision,outlierRecall,revokedAcceptRate,adaptationSeconds,queryMilliseconds';

export interface ReportOptions {
  format: Format;
  runs?: boolean;
  /** Names separated by commas, or `all`. */
  metrics?: string;
  /** An axis whose values become the columns. */
  columns?: string;
}

function narrowed<Row extends { metrics: Record<string, unknown> }>(rows: Row[], metrics: string[]) {
  return rows.map((row) => ({ ...row, metrics: Object.fromEntries(metrics.map((name) => [name, row.metrics[name]])) }));
}

/** Says why the table has gaps, and what its runs warned of. */
function noteCaveats(report: Report, metrics: string[]): void {
  const gaps = new Set<string>();
  for (const cell of report.cells.filter(({ n }) => n > 0)) {
    for (const name of metrics) {
      const { n, reason } = cell.metrics[name];
      if (n === 0) gaps.add(`${name} is undefined where ${reason}.`);
      else if (n < cell.n) gaps.add(`${name} is undefined in some runs, which its mean leaves out.`);
    }
  }
  gaps.forEach((gap) => note(gap));
  const warned = report.runs.filter((run) => run.warnings.length > 0);
  if (warned.length > 0)
    note(`${plural(warned.length, 'run')} warned, such as ${warned[0].id}: ${warned[0].warnings[0]}`);
}

export async function printReport(db: Database, study: Study, options: ReportOptions): Promise<void> {
  const report = aggregate(study, await readResults(db, study.id));
  const forMachines = options.format === 'json' || options.format === 'csv';
  if (options.columns && (forMachines || options.runs)) {
    throw new InputError('--columns lays out a table, markdown or latex summary. Leave out --runs, json and csv.');
  }
  const headline = report.metrics.includes('accuracy') ? CHANGE_HEADLINE_METRICS : HEADLINE_METRICS;
  const metrics = chooseMetrics(report, options.metrics ?? (forMachines ? 'all' : headline));
  if (options.format === 'json') {
    const runs = options.runs ? narrowed(report.runs, metrics) : undefined;
    printJson({ ...report, metrics, cells: narrowed(report.cells, metrics), runs });
  } else if (options.format === 'csv') {
    print((options.runs ? runCsv : cellCsv)(report, metrics));
  } else {
    const layOut = options.runs ? runTable : cellTable;
    print(
      TABLE_WRITERS[options.format](
        options.columns ? pivotTable(report, metrics, options.columns) : layOut(report, metrics),
      ),
    );
    noteCaveats(report, metrics);
  }
  for (const { runs, status, reason } of await listFailures(db, study.id))
    note(`${plural(runs, 'run')} ${status}. ${reason}`);
}
