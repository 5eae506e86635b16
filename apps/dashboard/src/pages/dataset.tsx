import type { Preview } from '@radioprint/api';
import { planeChart, signalChart, type Caption } from '@radioprint/charts';
import { useCallback } from 'react';
import { useParams } from 'react-router';
import { useView } from '../address.js';
import { useRead } from '../api.js';
import { Pager, Search } from '../components/controls.js';
import { Figure, useVegaSoon } from '../components/figure.js';
import { Badge, Card, Facts, Notes, PageHeading } from '../components/frame.js';
import { Empty, Loaded, Notice } from '../components/states.js';
import { count, counted, size } from '../format.js';
import { ORIGINS } from './datasets.js';

const PAGE_SIZE = 12;

function Transmitters({ dataset, chosen }: { dataset: string; chosen?: string }) {
  const view = useView();
  const query = { search: view.text('search'), offset: view.count('offset'), limit: PAGE_SIZE };
  const transmitters = useRead('/datasets/:dataset/transmitters', { dataset }, query);
  const choose = (transmitter: string) => view.set({ transmitter, burst: undefined, offset: query.offset });
  return (
    <Card title="Transmitters">
      <Search label="Find a transmitter" />
      <Loaded query={transmitters}>
        {(page) => (
          <>
            {page.total === 0 && <Empty title="None has that in its name" />}
            <div className="choices">
              {page.items.map(({ name, bursts }) => (
                <button key={name} aria-pressed={name === chosen} onClick={() => choose(name)}>
                  <span className="clipped">{name}</span> <span className="faint">{counted(bursts, 'burst')}</span>
                </button>
              ))}
            </div>
            <Pager page={page} size={PAGE_SIZE} />
          </>
        )}
      </Loaded>
    </Card>
  );
}

function Signal({ preview: { transmitter, signal, planes } }: { preview: Preview }) {
  const chartFor = useCallback(
    (caption: Caption) => (signal ? signalChart(caption, signal) : planeChart(caption, planes)),
    [signal, planes],
  );
  const pooling = signal
    ? `The constellation and the spectrum pool ${counted(signal.pooled, 'burst')}, from this one on. The constellation shows samples, not recovered symbols.`
    : 'These bursts are stored as tensors, not as I/Q samples, so they have no constellation or spectrum.';
  return (
    <>
      <Figure title={`Signal of ${transmitter}`} chartFor={chartFor} />
      <Notes notes={[pooling]} />
    </>
  );
}

function Previews({ dataset }: { dataset: string }) {
  const view = useView();
  const burst = view.count('burst') ?? 0;
  const preview = useRead('/datasets/:dataset/preview', { dataset }, { transmitter: view.text('transmitter'), burst });
  const { transmitter, bursts = 0 } = preview.data ?? {};
  const step = (label: string, by: number) => (
    <button onClick={() => view.set({ burst: (burst + by + bursts) % bursts, offset: view.count('offset') })}>
      {label}
    </button>
  );
  return (
    <div className="columns narrow-first">
      <Transmitters dataset={dataset} chosen={transmitter} />
      <Card
        title={transmitter ?? 'Signal'}
        hint={bursts > 0 && `Burst ${count(burst + 1)} of ${count(bursts)}`}
        actions={
          bursts > 1 && (
            <>
              {step('Previous burst', -1)}
              {step('Next burst', 1)}
            </>
          )
        }
      >
        <Loaded query={preview} waiting="Reading the dataset…">
          {(data) => <Signal preview={data} />}
        </Loaded>
      </Card>
    </div>
  );
}

export function DatasetPage() {
  const dataset = useParams().dataset!;
  useVegaSoon();
  return (
    <Loaded query={useRead('/datasets/:dataset', { dataset })} waiting="Reading the dataset…" isPage>
      {({ title, origin, hash, transmitters, bursts, shape, meanPower, bytes, warnings, columns }) => (
        <>
          <PageHeading title={title} trail={[['Datasets', '/datasets']]} badges={<Badge>{ORIGINS[origin]}</Badge>}>
            SHA-256 <code>{hash}</code>
          </PageHeading>
          <Facts
            look="tiles"
            facts={[
              ['Transmitters', count(transmitters)],
              ['Bursts', count(bursts)],
              ['Shape of a burst', shape.join(' × ')],
              ['Mean power', meanPower?.toPrecision(3) ?? 'n/a'],
              ['Size', size(bytes)],
            ]}
          />
          {warnings.map((warning) => (
            <Notice key={warning} tone="warning">
              {warning}
            </Notice>
          ))}
          <Previews dataset={dataset} />
          {columns.length > 0 && (
            <Card title="Columns" hint="A study can split by any of these. Each value is followed by its bursts.">
              <Facts
                look="list"
                facts={columns.map(({ name, values, ...column }) => [
                  name,
                  values.map((value) => `${value.name} (${count(value.bursts)})`).join(', ') +
                    (column.count > values.length ? `, and ${count(column.count - values.length)} more` : ''),
                ])}
              />
            </Card>
          )}
        </>
      )}
    </Loaded>
  );
}
