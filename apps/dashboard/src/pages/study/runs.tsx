import { metricTitle } from '@radioprint/charts';
import { Link } from 'react-router';
import { runPath } from '../../address.js';
import { downloadUrl, useRead } from '../../api.js';
import { Menu, Pager, Select } from '../../components/controls.js';
import { Badge, Card, Headings, Table } from '../../components/frame.js';
import { Empty, Loaded } from '../../components/states.js';
import { cellLabel, valueOf } from '../../format.js';
import { following, useSelection, type StudyProps } from './selection.js';

const STATUSES = ['succeeded', 'failed', 'diverged', 'running', 'queued', 'ready', 'waiting'] as const;

const EXPORTS = [
  ['csv', 'CSV'],
  ['jsonl', 'JSON Lines'],
  ['parquet', 'Parquet'],
] as const;

export function Runs({ study }: StudyProps) {
  const { view, selection } = useSelection();
  const [cell, status] = [view.count('cell'), view.oneOf('status', STATUSES)];
  const query = { ...selection, cell, status, offset: view.count('offset') };
  const runs = useRead('/studies/:study/runs', { study: study.label }, query, following(study));
  const actions = (
    <>
      {cell !== undefined && <button onClick={() => view.set({ cell: undefined })}>Show all cells</button>}
      <Select
        label="Status"
        value={status ?? ''}
        choices={[{ value: '', label: 'any' }, ...STATUSES.map((value) => ({ value, label: value }))]}
        onChange={(value) => view.set({ status: value })}
      />
      <Menu summary="Download all runs">
        {EXPORTS.map(([format, name]) => (
          <a key={format} href={downloadUrl('/query', {}, { study: study.label, format })} download>
            {name}
          </a>
        ))}
      </Menu>
    </>
  );
  return (
    <Card title="Runs" hint="A run is one cell in one repeat." actions={actions}>
      <Loaded query={runs}>
        {(page) =>
          page.total === 0 ? (
            <Empty title="No run fits these filters" />
          ) : (
            <>
              <Table name="Runs">
                <Headings
                  names={[
                    'Run',
                    'Cell',
                    ['Repeat'],
                    'Status',
                    ...page.metrics.map(({ name }): [string] => [metricTitle(name)]),
                  ]}
                />
                <tbody>
                  {page.items.map((run) => (
                    <tr key={`${run.cell} ${run.repeat}`}>
                      <th scope="row">
                        <Link to={runPath(run.id)} className="id">
                          {run.id}
                        </Link>
                      </th>
                      <td>{cellLabel(run.settings)}</td>
                      <td className="number">{run.repeat}</td>
                      <td>
                        <Badge>{run.status}</Badge>
                        {run.reason && <div className="problem clipped">{run.reason}</div>}
                      </td>
                      {page.metrics.map((metric) => (
                        <td key={metric.name} className="number">
                          {valueOf(run.metrics[metric.name], metric)}
                        </td>
                      ))}
                    </tr>
                  ))}
                </tbody>
              </Table>
              <Pager page={page} />
            </>
          )
        }
      </Loaded>
    </Card>
  );
}
