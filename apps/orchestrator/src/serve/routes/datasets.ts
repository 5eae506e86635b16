import type { DatasetEntry } from '@radioprint/api';
import { compareNames } from '@radioprint/core';
import type { DatasetSummary } from '@radioprint/datasets';
import { HttpError } from '@radioprint/http';
import { listStoredDatasets, type StoredDataset } from '@radioprint/store';
import type { DatasetSettings } from '@radioprint/study';
import { pageOf } from '../paging.js';
import { fileNameOf } from '../private-paths.js';
import type { Api, Delegate } from '../register.js';

const MOST_VALUES = 50;

export function datasetTitle(settings: DatasetSettings): string {
  if ('simulate' in settings) return `${settings.simulate} fleet at ${settings.snrDb} dB`;
  return 'name' in settings ? settings.name : fileNameOf(settings.path);
}

function entryOf({ hash, bytes, storedAt, name, ...stored }: StoredDataset): DatasetEntry {
  const summary = stored.summary as DatasetSummary | null;
  const settings = stored.settings as DatasetSettings | null;
  return {
    hash,
    title: name ?? (settings ? datasetTitle(settings) : hash.slice(0, 12)),
    origin: name !== null ? 'imported' : settings && 'simulate' in settings ? 'simulated' : 'file',
    bytes,
    storedAt: storedAt.toISOString(),
    bursts: summary && summary.bursts,
    transmitters: summary && Object.keys(summary.transmitters).length,
  };
}

const countsOf = (counts: Record<string, number>) =>
  Object.entries(counts)
    .map(([name, bursts]) => ({ name, bursts }))
    .sort((a, b) => compareNames(a.name, b.name));

export function addDatasetRoutes(api: Api): void {
  async function find(reference: string): Promise<StoredDataset> {
    const all = await listStoredDatasets(api.db);
    const found = all.find(({ name }) => name === reference) ?? all.find(({ hash }) => hash === reference);
    if (found) return found;
    throw new HttpError(404, `There is no dataset "${reference}".`);
  }
  const summaryOf = async ({ summary, hash }: StoredDataset, delegate: Delegate) =>
    (summary as DatasetSummary | null) ?? (await delegate('datasets', 'datasetSummary', hash));

  api.read('/datasets', async (_params, query) => pageOf((await listStoredDatasets(api.db)).map(entryOf), query));

  api.read('/datasets/:dataset', async ({ dataset }, _query, delegate) => {
    const stored = await find(dataset);
    const { bursts, shape, meanPower, warnings, transmitters, columns } = await summaryOf(stored, delegate);
    return {
      ...entryOf(stored),
      ...{ bursts, shape, warnings, transmitters: Object.keys(transmitters).length },
      meanPower: Number.isFinite(meanPower) ? meanPower : null,
      columns: Object.entries(columns).map(([name, counts]) => {
        const values = countsOf(counts);
        return { name, count: values.length, values: values.slice(0, MOST_VALUES) };
      }),
    };
  });

  api.read('/datasets/:dataset/transmitters', async ({ dataset }, { search, ...page }, delegate) => {
    const { transmitters } = await summaryOf(await find(dataset), delegate);
    const found = countsOf(transmitters).filter(({ name }) => name.toLowerCase().includes(search.toLowerCase()));
    return pageOf(found, page);
  });

  api.read('/datasets/:dataset/preview', async ({ dataset }, query, delegate) =>
    delegate('datasets', 'preview', { hash: (await find(dataset)).hash, ...query }),
  );
}
