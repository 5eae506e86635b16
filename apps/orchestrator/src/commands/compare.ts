import { InputError } from '@radioprint/core';
import { findStudy, readResults, type Database } from '@radioprint/store';
import { withDatabase } from '../connection.js';
import { note, print, printJson } from '../output.js';
import { aggregate, chooseMetrics, type Report } from '../report/aggregate.js';
import { compareCells } from '../report/compare.js';
import { comparisonCsv, comparisonTable } from '../report/layout.js';
import { TABLE_WRITERS, type Format } from '../report/tables.js';

interface CompareOptions {
  baseline: string[];
  baselineStudy?: string;
  metrics?: string;
  format: Format;
}

async function reportOf(db: Database, reference: string): Promise<Report> {
  const study = await findStudy(db, reference);
  return aggregate(study, await readResults(db, study.id));
}

export async function compare(
  reference: string,
  { baseline, baselineStudy, metrics, format }: CompareOptions,
): Promise<void> {
  if (baseline.length === 0 && !baselineStudy) {
    throw new InputError('Name the baseline, as in --baseline loss.kind=softmax, or its study with --baseline-study.');
  }
  const [report, baselines = report] = await withDatabase((db) =>
    Promise.all([reference, baselineStudy ?? []].flat().map((name) => reportOf(db, name))),
  );
  const comparison = compareCells(report, baselines, baseline, chooseMetrics(report, metrics ?? 'f1'));
  if (format === 'json') return printJson(comparison);
  const against = [baselineStudy ?? [], baseline].flat().join(', ');
  print(
    format === 'csv'
      ? comparisonCsv(report, comparison)
      : TABLE_WRITERS[format](comparisonTable(report, comparison, against)),
  );
  comparison.notes.forEach((text) => note(text));
}
