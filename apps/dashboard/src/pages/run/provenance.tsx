import type { Run } from '@radioprint/api';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { datasetPath, studyPath } from '../../address.js';
import { downloadUrl } from '../../api.js';
import { Badge, Card, Facts, Headings, Table } from '../../components/frame.js';
import { Empty } from '../../components/states.js';
import { duration, headingOf, size, when } from '../../format.js';

const ROLES: Record<keyof Run['roles'], string> = {
  authorized: 'Authorized',
  added: 'Added',
  revoked: 'Revoked',
  unknown: 'Unknown',
  knownOutliers: 'Known outliers',
  validationUnknowns: 'Validation unknowns',
};

export const Artifacts = ({ run: { id, artifacts } }: { run: Run }) => (
  <Card title="Artifacts" hint="Each is stored under the SHA-256 of its bytes.">
    {artifacts.length === 0 ? (
      <Empty title="No artifact is stored" />
    ) : (
      <Table name="Artifacts">
        <Headings names={['File', 'SHA-256', ['Size']]} />
        <tbody>
          {artifacts.map(({ role, file, hash, bytes }) => (
            <tr key={role}>
              <th scope="row">
                <a href={downloadUrl('/runs/:run/artifacts/:role', { run: id, role })} download>
                  {file}
                </a>
              </th>
              <td>
                <code title={hash}>{hash.slice(0, 12)}</code>
              </td>
              <td className="number">{size(bytes)}</td>
            </tr>
          ))}
        </tbody>
      </Table>
    )}
  </Card>
);

/** As a study file would have it. */
function flowText(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(flowText).join(', ')}]`;
  if (typeof value !== 'object' || value === null) return String(value);
  const fields = Object.entries(value).sort(([a], [b]) => Number(b === 'kind') - Number(a === 'kind'));
  return `{ ${fields.map(([name, field]) => `${name}: ${flowText(field)}`).join(', ')} }`;
}

export function Provenance({ run }: { run: Run }) {
  const studies = [...new Set(run.cells.map(({ study }) => study))];
  const { hash, title, isStored } = run.dataset;
  const roles = (Object.keys(ROLES) as (keyof typeof ROLES)[]).filter((role) => run.roles[role].length > 0);
  const facts: [string, ReactNode][] = [
    [
      'Studies',
      studies.map((study, i) => [
        i > 0 && ', ',
        <Link key={study} to={studyPath(study)}>
          {study}
        </Link>,
      ]),
    ],
    ['Dataset', isStored ? <Link to={datasetPath(hash)}>{title}</Link> : `${title}, which is not stored here`],
    ...roles.map((role): [string, string] => [ROLES[role], run.roles[role].join(', ')]),
    ['To check it', <code>radioprint verify {run.id}</code>],
  ];
  const settings = Object.entries(run.settings).map(([name, value]): [string, string] => [name, flowText(value)]);
  return (
    <Card title="Provenance" hint="What was computed, where, and by which code.">
      <div className="columns">
        <Facts look="list" facts={facts} />
        <Facts look="list" facts={settings} />
      </div>
      {run.attempts.length > 0 && (
        <Table name="Attempts">
          <Headings names={['Task', 'Outcome', 'Host', 'Hardware', 'Code', 'Started', ['Time']]} />
          <tbody>
            {run.attempts.map((attempt, i) => (
              <tr key={i}>
                <th scope="row">{headingOf(attempt.task) + (attempt.resumed ? ', resumed' : '')}</th>
                <td>
                  <Badge>{attempt.outcome ?? 'running'}</Badge>
                  {attempt.reason && <div className="problem">{attempt.reason}</div>}
                </td>
                <td>{attempt.host}</td>
                <td className="faint">
                  {Object.entries(attempt.hardware)
                    .map((fact) => fact.join(': '))
                    .join(', ')}
                </td>
                <td>
                  <code>{attempt.codeVersion}</code>
                </td>
                <td className="faint tight">{when(attempt.startedAt)}</td>
                <td className="number">{attempt.computeSeconds === null ? '–' : duration(attempt.computeSeconds)}</td>
              </tr>
            ))}
          </tbody>
        </Table>
      )}
    </Card>
  );
}
