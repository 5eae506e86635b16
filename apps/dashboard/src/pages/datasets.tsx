import type { DatasetEntry } from '@radioprint/api';
import { Link } from 'react-router';
import { datasetPath, useView } from '../address.js';
import { useRead } from '../api.js';
import { Pager } from '../components/controls.js';
import { Badge, Card, Headings, PageHeading, Table } from '../components/frame.js';
import { Empty, Loaded, Prose } from '../components/states.js';
import { count, size, when } from '../format.js';

export const ORIGINS: Record<DatasetEntry['origin'], string> = {
  imported: 'imported',
  simulated: 'simulated',
  file: 'read by a study',
};

const DatasetRow = ({ hash, title, origin, bursts, transmitters, bytes, storedAt }: DatasetEntry) => (
  <tr>
    <th scope="row">
      <Link to={datasetPath(origin === 'imported' ? title : hash)} className="name">
        {title}
      </Link>
    </th>
    <td>
      <Badge>{ORIGINS[origin]}</Badge>
    </td>
    <td>
      <code>{hash.slice(0, 12)}</code>
    </td>
    <td className="faint">{when(storedAt)}</td>
    {[transmitters, bursts].map((value, i) => (
      <td key={i} className="number">
        {value === null ? '–' : count(value)}
      </td>
    ))}
    <td className="number">{size(bytes)}</td>
  </tr>
);

export function DatasetsPage() {
  const datasets = useRead('/datasets', {}, { offset: useView().count('offset') });
  return (
    <>
      <PageHeading title="Datasets">
        A study that is submitted here can name an imported dataset. The others came with a study.
      </PageHeading>
      <Card title="All datasets">
        <Loaded query={datasets}>
          {(page) =>
            page.total === 0 ? (
              <Empty title="There are no datasets yet">
                <Prose text="Add one with `radioprint dataset import FILE --name NAME`." />
              </Empty>
            ) : (
              <>
                <Table name="Datasets">
                  <Headings
                    names={['Dataset', 'Origin', 'SHA-256', 'Stored', ['Transmitters'], ['Bursts'], ['Size']]}
                  />
                  <tbody>
                    {page.items.map((dataset) => (
                      <DatasetRow key={dataset.hash + dataset.title} {...dataset} />
                    ))}
                  </tbody>
                </Table>
                <Pager page={page} />
              </>
            )
          }
        </Loaded>
      </Card>
    </>
  );
}
