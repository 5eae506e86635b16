import { useRead } from '../api.js';
import { Badge, Card, Headings, Table } from '../components/frame.js';
import { Empty, Loaded, Prose } from '../components/states.js';

const ON_DEMAND = 'This server starts one of its own when a submitted study needs it.';
const BY_HAND = 'Submitted studies wait until you start `radioprint worker` on this database.';

export function Workers() {
  const workers = useRead('/workers', {}, {}, { every: 3000 });
  return (
    <Card title="Workers">
      <Loaded query={workers}>
        {({ items, onDemand }) =>
          items.length === 0 ? (
            <Empty title="No worker is running">
              <Prose text={onDemand ? ON_DEMAND : BY_HAND} />
            </Empty>
          ) : (
            <Table name="Workers">
              <Headings names={['Host', 'State', 'Devices', 'Queues', ['Slots in use']]} />
              <tbody>
                {items.map(({ host, pid, devices, slots, busy, queues, pausedBecause }) => (
                  <tr key={`${pid} ${host}`}>
                    <th scope="row">
                      {host} <span className="faint">process {pid}</span>
                    </th>
                    <td>
                      <Badge>{pausedBecause ? 'paused' : busy > 0 ? 'running' : 'idle'}</Badge> {pausedBecause}
                    </td>
                    <td>{devices.join(', ')}</td>
                    <td className="faint">{queues.join(', ')}</td>
                    <td className="number">
                      {busy} of {slots}
                    </td>
                  </tr>
                ))}
              </tbody>
            </Table>
          )
        }
      </Loaded>
    </Card>
  );
}
