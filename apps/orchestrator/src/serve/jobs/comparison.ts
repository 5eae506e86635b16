import type { Answer, Format, Query } from '@radioprint/api';
import { InputError } from '@radioprint/core';
import { listCellValues, readPairableRuns, type Database, type Study } from '@radioprint/store';
import { inAxisOrder, type Report } from '../../report/aggregate.js';
import { compareCells } from '../../report/compare.js';
import {
  annotated,
  formatComparison,
  metricsCompared,
  studiesCompared,
  type StudyComparison,
} from '../../report/index.js';
import { describeMetric } from '../metrics.js';
import { pageOf, type Paging } from '../paging.js';
import { memory } from './memory.js';
import { metricsOf, versionOf, withAliases } from './studies.js';

type Request = Pick<Query<'/studies/:study/comparison'>, 'baseline' | 'metrics' | 'where'> & {
  study: Study;
  baselineStudy?: Study;
};

const recent = memory<StudyComparison>(8);

/** Only the part of a report that `compareCells` reads. The whole takes seconds for 100,000 runs. */
async function pairableReport(db: Database, study: Study, metrics: string[]): Promise<Report> {
  const { id, name, revision, simulated, axes } = study;
  const [values, runsOfCells] = await Promise.all([listCellValues(db, id), readPairableRuns(db, id, metrics)]);
  const cells = values.map((axisValues) => ({ settings: inAxisOrder(axes, axisValues) }));
  const runs: object[] = [];
  cells.forEach(({ settings }, cell) => {
    for (const { split, metrics } of runsOfCells[cell]) runs.push({ settings, split, metrics });
  });
  return { study: name, revision, simulated, axes, cells, runs } as Report;
}

async function compare(db: Database, { study, baselineStudy, baseline, metrics: asked, where }: Request) {
  if (baseline.length === 0 && !baselineStudy) throw new InputError('Give baseline=AXIS=VALUE, or baselineStudy.');
  const studies = studiesCompared(study, baselineStudy);
  const versions = await Promise.all(studies.map((one) => versionOf(db, one)));
  return recent([versions, baseline, asked, where], () =>
    withAliases(db, studies, async ({ hide, reveal }) => {
      const metrics = metricsCompared(await metricsOf(db, study), asked);
      const [report, baselines = report] = await Promise.all(studies.map((one) => pairableReport(db, one, metrics)));
      const compared = hide(compareCells(report, baselines, baseline.map(reveal), metrics, where.map(reveal)));
      return annotated(compared, studies, baseline);
    }),
  );
}

export async function comparison(
  db: Database,
  request: Request & Paging,
): Promise<Answer<'/studies/:study/comparison'>> {
  const { comparisons, notes } = await compare(db, request);
  const metrics = [...new Set(comparisons.map((row) => row.metric))].map(describeMetric);
  return { ...pageOf(comparisons, request), metrics, notes };
}

export async function comparisonText(db: Database, request: Request & { format: Format }): Promise<string> {
  return formatComparison(await compare(db, request), request.format);
}
