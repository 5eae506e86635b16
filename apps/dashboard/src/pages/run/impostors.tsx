import type { Run } from '@radioprint/api';
import { useRead } from '../../api.js';
import { Card, Headings, Notes, Table } from '../../components/frame.js';
import { Empty, Loaded } from '../../components/states.js';
import { count, counted, percent } from '../../format.js';

const Share = ({ part, whole }: { part: number; whole: number }) => (
  <td
    className="number"
    title={`${count(part)} of ${counted(whole, 'burst')}`}
    style={{ background: `color-mix(in srgb, var(--heat) ${(55 * part) / whole}%, transparent)` }}
  >
    {part > 0 ? percent(part / whole, 0) : <span className="faint">·</span>}
  </td>
);

export const Impostors = ({ run }: { run: Run }) => (
  <Card title="Who passes as whom" hint="Each unknown transmitter’s test bursts, by the identity that they were given.">
    <Loaded query={useRead('/runs/:run/impostors', { run: run.id })} waiting="Reading the dataset…">
      {({ unknown, accepted, passesAs, rows }) =>
        accepted === 0 ? (
          <Empty title={unknown > 0 ? 'No unknown burst was accepted' : 'No unknown transmitter was tested'} />
        ) : (
          <div className="loaded compact">
            <Table name="Who passes as whom">
              <Headings names={['Unknown', ...['Accepted', ...passesAs].map((name): [string] => [name])]} />
              <tbody>
                {rows.map((row) => (
                  <tr key={row.name}>
                    <th scope="row">
                      {row.name} {run.roles.revoked.includes(row.name) && <span className="faint">(revoked)</span>}
                    </th>
                    <td className="number name">{percent(row.accepted / row.bursts, 0)}</td>
                    {row.counts.map((part, i) => (
                      <Share key={i} part={part} whole={row.bursts} />
                    ))}
                  </tr>
                ))}
              </tbody>
            </Table>
            <Notes
              notes={[
                `${count(accepted)} of ${counted(unknown, 'unknown transmitter')} got in at least once.`,
                rows.length < unknown ? `These are the worst ${rows.length}.` : '',
                passesAs.length > 0 && passesAs.length < run.roles.authorized.length
                  ? `The columns are the ${passesAs.length} most imitated.`
                  : '',
              ]}
            />
          </div>
        )
      }
    </Loaded>
  </Card>
);
