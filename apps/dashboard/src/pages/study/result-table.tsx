import type { Answer } from '@radioprint/api';
import { metricTitle } from '@radioprint/charts';
import { Link } from 'react-router';
import { studyPath } from '../../address.js';
import { downloadUrl, useRead } from '../../api.js';
import { Pager, Picker, Segments } from '../../components/controls.js';
import { Exports } from '../../components/exports.js';
import { Card, Notes, Table } from '../../components/frame.js';
import { Loaded } from '../../components/states.js';
import { headingOf } from '../../format.js';
import { following, useSelection, type StudyProps } from './selection.js';

type Page = Answer<'/studies/:study/table'>;
type Entry = NonNullable<Page['items'][number]['entries'][number]>;

const labelOf = (axis: string, label: string) => (axis === 'metric' ? metricTitle(label) : label || '–');
const sharesStart = (a: string[] | undefined, b: string[], level: number) =>
  b.slice(0, level + 1).every((label, i) => a?.[i] === label);

function Value({ entry, label, metrics }: { entry: Entry; label: string; metrics?: string }) {
  const [mean, ...spread] = entry.text.split(' ');
  return (
    <Link to={studyPath(label, 'runs', { cell: entry.cell, metrics })} className="value" title={entry.reason}>
      {entry.best ? <strong>{mean}</strong> : mean} <span className="faint">{spread.join(' ')}</span>
      {entry.n > 0 && entry.n < entry.planned && (
        <span className="problem">
          {' '}
          ({entry.n} of {entry.planned})
        </span>
      )}
      {entry.sign && <span className="problem"> {entry.sign}</span>}
    </Link>
  );
}

function ColumnHeadings({ page: { rowAxes, columnAxes, columns } }: { page: Page }) {
  const { view } = useSelection();
  const sort = view.count('sort');
  return (
    <thead>
      {columnAxes.map((axis, level) => (
        <tr key={axis}>
          {level === 0 &&
            rowAxes.map((name) => (
              <th key={name} scope="col" rowSpan={columnAxes.length}>
                {headingOf(name)}
              </th>
            ))}
          {columns.map((labels, i) => {
            const text = axis === 'metric' ? metricTitle(labels[level]) : `${headingOf(axis)}: ${labels[level] || '–'}`;
            if (level === columnAxes.length - 1) {
              return (
                <th key={i} scope="col" className="number" aria-sort={sort === i ? 'other' : undefined}>
                  <button
                    title="Sort with the best first"
                    onClick={() => view.set({ sort: sort === i ? undefined : i })}
                  >
                    {text}
                  </button>
                </th>
              );
            }
            if (sharesStart(columns[i - 1], labels, level)) return null;
            const span = columns.filter((other) => sharesStart(other, labels, level)).length;
            return (
              <th key={i} scope="colgroup" colSpan={span} className="group">
                {text}
              </th>
            );
          })}
        </tr>
      ))}
    </thead>
  );
}

export function ResultTable({ study }: StudyProps) {
  const { view, selection, error } = useSelection();
  const params = { study: study.label };
  const shape = { ...selection, error, rows: view.text('rows'), columns: view.text('columns') };
  const query = { ...shape, sort: view.count('sort'), offset: view.count('offset') };
  const table = useRead('/studies/:study/table', params, query, following(study));
  // The fields of a loss or a detector go where its kind does.
  const sectionOf = (axis: string) => axis.split('.')[0];
  const sides = new Set(
    study.axes.map((axis) => (study.axes.includes(`${sectionOf(axis)}.kind`) ? sectionOf(axis) : axis)),
  );
  const actions = (
    <>
      <Picker
        label="Columns"
        choices={[...sides, 'metric'].map((axis) => ({ value: axis, label: headingOf(axis) }))}
        value={shape.columns?.split(',') ?? ['metric']}
        onChange={(axes) => {
          const ordered = axes.toSorted((a, b) => Number(a === 'metric') - Number(b === 'metric'));
          view.set({ columns: ordered.join(), rows: undefined, sort: undefined });
        }}
      />
      <Segments
        label="Spread"
        value={error}
        choices={[
          { value: 'std', label: '± SD' },
          { value: 'ci95', label: '95% interval' },
        ]}
        onChange={(value) => view.set({ error: value, offset: query.offset })}
      />
      <Exports urlOf={(format) => downloadUrl('/studies/:study/table/export', params, { ...shape, format })} />
    </>
  );
  return (
    <Card title="Table" hint="Bold is the best mean on the same splits. A value opens its runs." actions={actions}>
      <Loaded query={table}>
        {(page) => (
          <>
            <Table name="Results">
              <ColumnHeadings page={page} />
              <tbody>
                {page.items.map(({ labels, entries }, row) => (
                  <tr
                    key={row}
                    className={labels.length > 1 && page.items[row - 1]?.labels[0] !== labels[0] ? 'first' : undefined}
                  >
                    {labels.map((label, level) => (
                      <th key={level} scope="row">
                        {labelOf(page.rowAxes[level], label)}
                      </th>
                    ))}
                    {entries.map((entry, i) => (
                      <td key={i} className={entry?.best ? 'number best' : 'number'}>
                        {entry && <Value entry={entry} label={study.label} metrics={selection.metrics} />}
                      </td>
                    ))}
                  </tr>
                ))}
              </tbody>
            </Table>
            <Pager page={page} />
            {page.legend.length + page.caveats.length > 0 && <Notes notes={[...page.legend, ...page.caveats]} />}
          </>
        )}
      </Loaded>
    </Card>
  );
}
