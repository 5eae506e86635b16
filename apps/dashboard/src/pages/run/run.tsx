import type { Run } from '@radioprint/api';
import { confusionChart, metricTitle, trainingChart, type Caption } from '@radioprint/charts';
import { useCallback, type ReactNode } from 'react';
import { useParams } from 'react-router';
import { studyPath } from '../../address.js';
import { useRead } from '../../api.js';
import { Figure, useVegaSoon } from '../../components/figure.js';
import { Badge, Card, Facts, PageHeading } from '../../components/frame.js';
import { Empty, Loaded, Notice } from '../../components/states.js';
import { cellLabel, valueOf } from '../../format.js';
import { Embedding } from './embedding.js';
import { Impostors } from './impostors.js';
import { Artifacts, Provenance } from './provenance.js';
import { Scores } from './scores.js';

const REFRESH_MS = 3000;

const isOver = (run?: Run) => ['succeeded', 'diverged', 'failed'].includes(run?.status ?? 'failed');

function Training({ run: { epochs } }: { run: Run }) {
  const chartFor = useCallback(
    (caption: Caption) => trainingChart(caption, [{ settings: {}, points: epochs }], { series: [], panels: [] }),
    [epochs],
  );
  return (
    <Card title="Training" hint="Means over each epoch.">
      {epochs.length > 0 ? (
        <Figure title="Training curves" chartFor={chartFor} />
      ) : (
        <Empty title="No epoch is stored" />
      )}
    </Card>
  );
}

function Confusion({ run: { confusion, roles } }: { run: Run }) {
  const chartFor = useCallback(
    (caption: Caption) => confusionChart(caption, [{ title: '', authorized: roles.authorized, counts: confusion! }]),
    [confusion, roles],
  );
  return (
    <Card title="Confusion matrix" hint="Percent of each row’s test bursts.">
      {confusion ? (
        <Figure title="Confusion matrix" chartFor={chartFor} />
      ) : (
        <Empty title="This method names no transmitter">It only accepts or rejects a burst.</Empty>
      )}
    </Card>
  );
}

function Details({ run }: { run: Run }) {
  const [{ study, position, settings }] = run.cells;
  const badges = (
    <>
      <Badge>{run.status}</Badge>
      {run.simulated && <Badge>simulated data</Badge>}
      {run.imported && <Badge>imported</Badge>}
    </>
  );
  const metrics = run.metrics.map((metric): [string, ReactNode] => [
    metricTitle(metric.name),
    <>
      {valueOf(metric.value, metric)} {metric.reason && <small>{metric.reason}</small>}
    </>,
  ]);
  return (
    <>
      <PageHeading
        title={`Run ${run.id}`}
        badges={badges}
        trail={[
          ['Studies', '/'],
          [study, studyPath(study)],
          ['Runs', studyPath(study, 'runs', { cell: position })],
        ]}
      >
        {cellLabel(settings)} · repeat {run.repeat}
      </PageHeading>
      {[run.reason ?? [], run.warnings].flat().map((text) => (
        <Notice key={text} tone="warning">
          {text}
        </Notice>
      ))}
      {!isOver(run) && <Notice>This run has no result yet. The page follows it.</Notice>}
      {run.status === 'succeeded' ? (
        <>
          <Facts look="tiles" facts={metrics} />
          <Scores run={run} />
          <div className="columns">
            <Confusion run={run} />
            <Impostors run={run} />
          </div>
          <Embedding run={run} />
          <div className="columns">
            <Training run={run} />
            <Artifacts run={run} />
          </div>
        </>
      ) : (
        <Training run={run} />
      )}
      <Provenance run={run} />
    </>
  );
}

export function RunPage() {
  const run = useRead('/runs/:run', { run: useParams().run! }, {}, { every: (one) => !isOver(one) && REFRESH_MS });
  useVegaSoon();
  return (
    <Loaded query={run} isPage>
      {(data) => <Details run={data} />}
    </Loaded>
  );
}
