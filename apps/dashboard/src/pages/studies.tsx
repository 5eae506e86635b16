import type { StudyStatus } from '@radioprint/api';
import { axisTitle } from '@radioprint/charts';
import { Link } from 'react-router';
import { studyPath, useView } from '../address.js';
import { useRead } from '../api.js';
import { Pager, Search } from '../components/controls.js';
import { Badge, Card, Headings, PageHeading, Table } from '../components/frame.js';
import { paceFor, Progress } from '../components/progress.js';
import { Empty, Loaded, Prose } from '../components/states.js';
import { counted, when } from '../format.js';
import { useMayWrite } from '../session.js';
import { Workers } from './workers.js';

const PAGE_SIZE = 20;

function StudyRow({ study }: { study: StudyStatus }) {
  const { label, name, revision, axes, repeats, runs, failures } = study;
  return (
    <tr>
      <th scope="row">
        <Link to={studyPath(label)} className="name">
          {revision > 1 ? label : name}
        </Link>
        <div className="faint clipped">{axes.map(axisTitle).join(' · ') || 'One cell'}</div>
      </th>
      <td>
        <Badge>{study.state}</Badge> {study.imported && <Badge>imported</Badge>}
      </td>
      <td>
        <Progress study={study} />
        {failures.length > 0 && <div className="problem clipped">{failures[0].reason}</div>}
      </td>
      <td className="tight">
        {counted(runs.planned / repeats, 'cell')} × {repeats}
      </td>
      <td>{study.simulated ? 'Simulated' : 'From files'}</td>
      <td className="faint tight">{when(study.submittedAt)}</td>
    </tr>
  );
}

export function StudiesPage() {
  const view = useView();
  const search = view.text('search');
  const query = { search, offset: view.count('offset'), limit: PAGE_SIZE };
  const studies = useRead('/studies', {}, query, { every: (page) => paceFor(page?.items ?? []) });
  const submit = useMayWrite() && (
    <Link to="/submit" className="button primary">
      Submit a study
    </Link>
  );
  return (
    <>
      <PageHeading title="Studies" actions={submit}>
        Each study repeats a grid of settings over the same seeded splits.
      </PageHeading>
      <Card title="All studies" actions={<Search label="Find a study" />}>
        <Loaded query={studies}>
          {(page) =>
            page.total === 0 ? (
              <Empty title={search ? 'No study has that in its name' : 'There are no studies yet'}>
                {!search && <Prose text="`radioprint run quickstart` makes one in a minute or two." />}
              </Empty>
            ) : (
              <>
                <Table name="Studies">
                  <Headings names={['Study', 'State', 'Progress', 'Grid', 'Data', 'Submitted']} />
                  <tbody>
                    {page.items.map((study) => (
                      <StudyRow key={study.label} study={study} />
                    ))}
                  </tbody>
                </Table>
                <Pager page={page} size={PAGE_SIZE} />
              </>
            )
          }
        </Loaded>
      </Card>
      <Workers />
    </>
  );
}
