import {
  isImported,
  readCellResults,
  type CellResults,
  type Database,
  type Study,
  type StudyCells,
} from '@radioprint/store';
import { summarize } from '@radioprint/study';
import { plural } from '../output.js';
import { chooseMetrics, inAxisOrder, metricsOfStudy, whyUndefined, type CellsReport } from './aggregate.js';
import { filterCells } from './filter.js';
import { extremeOf, EXTREMES, markBest, type MarkedCell } from './marks.js';
import { pivot, type Layout, type PivotOptions } from './pivot.js';

// Macro F1 is high even when nothing is rejected, so the false-accept rate always stands beside it.
const HEADLINE_METRICS = 'f1,falseAcceptRate,knownRecall,auroc';
const CHANGE_HEADLINE_METRICS =
  'accuracyBefore,accuracy,outlierPrecision,outlierRecall,addedAcceptRate,revokedAcceptRate,adaptationSeconds,queryMilliseconds';

export const headlineMetrics = (available: string[]) =>
  available.includes('accuracy') ? CHANGE_HEADLINE_METRICS : HEADLINE_METRICS;

/** The headline, less the rate of a change that no cell makes, and with the usual one if some cells make none. */
function defaultMetrics(available: string[], { cells }: StudyCells): string {
  if (!available.includes('accuracy')) return HEADLINE_METRICS;
  const has = (metric: string) => (cell: CellResults) => cell.values(metric).length > 0;
  const changed = CHANGE_HEADLINE_METRICS.split(',').filter(
    (name) => !name.endsWith('AcceptRate') || cells.some(has(name)),
  );
  const isMixed = cells.some((cell) => cell.succeeded > 0 && !has('adaptationSeconds')(cell));
  return [...(isMixed ? [HEADLINE_METRICS] : []), ...changed].join();
}

export const IMPORT_CAVEAT = 'These results were imported, not computed here. `radioprint verify` checks them.';

export interface TableOptions extends PivotOptions {
  /** Names separated by commas, or `all`. By default, the headline metrics. */
  metrics?: string;
  /** Each is `axis=value`, or `axis=value,value`. */
  where?: string[];
}

export interface StudyTable extends CellsReport {
  /** Every metric that could be chosen. `metrics` has those that were. */
  availableMetrics: string[];
  where: string[];
  cells: MarkedCell[];
  layout: Layout;
  /** Why the table has gaps, and what its runs warned of. */
  caveats: string[];
}

const SUCCEEDED = { status: 'succeeded', reason: null, undefinedMetrics: {} };

function caveatsOf(study: Study, cells: MarkedCell[], warned: StudyCells['warned']): string[] {
  const caveats = new Set<string>();
  for (const cell of cells.filter(({ n }) => n > 0)) {
    for (const [name, { n, reason }] of Object.entries(cell.metrics)) {
      if (n === 0) caveats.add(`${name} is undefined where ${reason}.`);
      else if (n < cell.n) caveats.add(`${name} is undefined in some runs, which its mean leaves out.`);
    }
  }
  if (warned) caveats.add(`${plural(warned.runs, 'run')} warned, such as ${warned.id}: ${warned.warning}`);
  if (isImported(study)) caveats.add(IMPORT_CAVEAT);
  return [...caveats];
}

/** A study's cells, filtered, marked and laid out. Values are summed by repeat, whatever order they finished in. */
export function tableOf(study: Study, stored: StudyCells, options: TableOptions): StudyTable {
  const { name, revision, simulated, axes } = study;
  const { where = [] } = options;
  const available = metricsOfStudy((metric) => stored.measured.includes(metric));
  const metrics = chooseMetrics({ metrics: available }, options.metrics ?? defaultMetrics(available, stored));
  const needed = [...new Set([...metrics, ...Object.values(EXTREMES).map(({ metric }) => metric)])];

  const grid = stored.cells.map((cell) => ({ cell, settings: inAxisOrder(axes, cell.axisValues) }));
  const cells = filterCells({ axes, cells: grid }, where).map(({ cell, settings }): MarkedCell => {
    const { position, planned, succeeded: n, diverged, failed, example = SUCCEEDED } = cell;
    const summaryOf = (metric: string) => summarize(cell.values(metric), whyUndefined(example, metric));
    const summaries = Object.fromEntries(needed.map((metric) => [metric, summaryOf(metric)]));
    const chosen = Object.fromEntries(metrics.map((metric) => [metric, summaries[metric]]));
    return {
      settings,
      position,
      planned,
      n,
      diverged,
      failed,
      metrics: chosen,
      best: [],
      extreme: extremeOf(summaries),
    };
  });
  for (const rivals of Map.groupBy(cells, (cell) => stored.cells[cell.position].split).values())
    markBest(rivals, metrics);

  return {
    study: name,
    revision,
    simulated,
    axes,
    metrics,
    availableMetrics: available,
    where,
    cells,
    layout: pivot({ axes, cells }, metrics, options),
    caveats: caveatsOf(study, cells, stored.warned),
  };
}

export async function studyTable(db: Database, study: Study, options: TableOptions = {}): Promise<StudyTable> {
  return tableOf(study, await readCellResults(db, study.id), options);
}
