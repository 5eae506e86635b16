import type { Answer, Metric } from '@radioprint/api';
import { axisTitle, freeAxes, metricTitle, settingsLabel } from '@radioprint/charts';
import { downloadUrl, useRead } from '../../api.js';
import { Pager, Select } from '../../components/controls.js';
import { Exports } from '../../components/exports.js';
import { Card, Headings, Notes, Table } from '../../components/frame.js';
import { Empty, Loaded } from '../../components/states.js';
import { cellLabel, valueOf } from '../../format.js';
import { following, useSelection, type StudyProps } from './selection.js';

type Page = Answer<'/studies/:study/comparison'>;
type Row = Page['items'][number];

const SIGNIFICANCE = 0.05;

/** Both corrected tests must agree, so that neither can be picked for its answer. */
function verdictOf({ difference, tHolmP, wilcoxonHolmP }: Row, { lowerIsBetter }: Metric) {
  if (!difference || Math.max(tHolmP ?? 1, wilcoxonHolmP ?? 1) >= SIGNIFICANCE) return 'unclear';
  return difference < 0 === lowerIsBetter ? 'better' : 'worse';
}

function Interval({ row: { difference, ci95 }, reach, verdict }: { row: Row; reach: number; verdict: string }) {
  const at = (value: number) => 60 + (55 * value) / (reach || 1);
  return (
    <svg className={`interval ${verdict}`} viewBox="0 0 120 18" width={120} height={18} aria-hidden>
      <line className="zero" x1={60} x2={60} y2={18} />
      {ci95 && <line x1={at(ci95[0])} x2={at(ci95[1])} y1={9} y2={9} />}
      {difference !== null && <circle cx={at(difference)} cy={9} r={3.5} />}
    </svg>
  );
}

function Differences({ page }: { page: Page }) {
  const reachOf = (name: string) =>
    Math.max(
      ...page.items.flatMap((row) => (row.metric === name ? (row.ci95 ?? [row.difference ?? 0]).map(Math.abs) : [])),
    );
  const sides = page.items.flatMap(({ settings, baseline }) => [{ settings }, { settings: baseline }]);
  const telling = freeAxes(sides, [...new Set(sides.flatMap(({ settings }) => Object.keys(settings)))]);
  const headings = ['Mean', 'Baseline', 'Difference', '95% interval', 'p (t)', 'p\u00a0(Wilcoxon)', 'Pairs'];
  return (
    <Table name="Paired differences">
      <Headings names={['Cell', 'Metric', 'Verdict', ...headings.map((name): [string] => [name])]} />
      <tbody>
        {page.items.map((row, i) => {
          const metric = page.metrics.find(({ name }) => name === row.metric)!;
          const signed = (value: number | null) => (value !== null && value >= 0 ? '+' : '') + valueOf(value, metric);
          const verdict = verdictOf(row, metric);
          const { settings, baseline } = row;
          const differs = (axis: string) => JSON.stringify(baseline[axis]) !== JSON.stringify(settings[axis]);
          const differing = telling.filter((axis) => axis in baseline && differs(axis));
          return (
            <tr key={i}>
              <th scope="row">
                {settingsLabel(settings, telling) || cellLabel(settings)}
                {differing.length > 0 && <div className="faint">against {settingsLabel(baseline, differing)}</div>}
              </th>
              <td className="tight">{metricTitle(row.metric)}</td>
              <td className="tight">
                <Interval row={row} reach={reachOf(row.metric)} verdict={verdict} />
                <span className={verdict}>{verdict}</span>
              </td>
              <td className="number">{valueOf(row.mean, metric)}</td>
              <td className="number">{valueOf(row.baselineMean, metric)}</td>
              <td className="number name">{signed(row.difference)}</td>
              <td className="number faint">{row.ci95?.map(signed).join(' to ') ?? 'n/a'}</td>
              <td className="number">{row.tHolmP?.toPrecision(2) ?? 'n/a'}</td>
              <td className="number">{row.wilcoxonHolmP?.toPrecision(2) ?? 'n/a'}</td>
              <td className={row.n < row.planned ? 'number problem' : 'number'}>
                {row.n < row.planned ? `${row.n} of ${row.planned}` : row.n}
              </td>
            </tr>
          );
        })}
      </tbody>
    </Table>
  );
}

export function Comparison({ study }: StudyProps) {
  const { view, selection } = useSelection();
  const params = { study: study.label };
  const baselineStudy = view.text('baselineStudy');
  const others = useRead('/studies', {}, { limit: 200 }).data?.items.filter(({ label }) => label !== study.label) ?? [];
  const outline = useRead('/studies/:study/outline', { study: baselineStudy ?? study.label });
  // Cells that differ in their data, split or seed cannot be paired.
  const axes = outline.data?.axes.filter(({ path, count }) => count > 1 && !/^(dataset|split|seed)\b/.test(path)) ?? [];
  const choices = axes.flatMap(({ path, values }) =>
    values.map(({ text, label }) => ({ value: `${path}=${text}`, label: `${axisTitle(path)}: ${label}` })),
  );
  const usual = choices.find(({ value }) => /^(variant|\w+\.kind)=/.test(value)) ?? choices.at(0);
  const given = view.all('baseline');
  const baseline = given.length > 0 || baselineStudy || !usual ? given : [usual.value];
  const query = { ...selection, baseline, baselineStudy };
  const enabled = baseline.length > 0 || baselineStudy !== undefined;
  const paged = { ...query, offset: view.count('offset') };
  const comparison = useRead('/studies/:study/comparison', params, paged, { ...following(study), enabled });

  const select = (label: string, place: number, none?: string) => (
    <Select
      key={place}
      label={label}
      value={baseline.at(place) ?? ''}
      choices={[
        ...(none ? [{ value: '', label: none }] : []),
        ...choices.filter(
          ({ value }) => !baseline.slice(0, place).some((term) => term.split('=')[0] === value.split('=')[0]),
        ),
      ]}
      onChange={(term) => view.set({ baseline: [...baseline.slice(0, place), term] })}
    />
  );
  const hint = `Each repeat is paired with the baseline's on the same split. Better and worse need p < ${SIGNIFICANCE} in both tests, after Holm's correction.`;
  const exports = comparison.data && enabled && (
    <Exports urlOf={(format) => downloadUrl('/studies/:study/comparison/export', params, { ...query, format })} />
  );
  return (
    <Card title="Paired comparison" hint={hint} actions={exports}>
      <div className="row">
        {choices.length > 0 && select('Baseline', 0, baselineStudy && 'The matching cell')}
        {baseline.slice(0, axes.length - 1).map((_, i) => select('and', i + 1, 'otherwise alike'))}
        <Select
          label="taken from"
          value={baselineStudy ?? ''}
          choices={[{ value: '', label: 'this study' }, ...others.map(({ label }) => ({ value: label, label }))]}
          onChange={(label) => view.set({ baselineStudy: label, baseline: [] })}
        />
      </div>
      {enabled ? (
        <Loaded query={comparison} waiting="Pairing the runs…">
          {(page) => (
            <>
              <Differences page={page} />
              <Pager page={page} />
              <Notes notes={page.notes} />
            </>
          )}
        </Loaded>
      ) : (
        <Loaded query={outline}>
          {() => (
            <Empty title="This study has one method">Take the baseline from another study on the same splits.</Empty>
          )}
        </Loaded>
      )}
    </Card>
  );
}
