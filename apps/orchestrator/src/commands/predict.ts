import { existsSync } from 'node:fs';
import { InputError, messageOf } from '@radioprint/core';
import { importOptionsSchema, openDataset, openRecordings, type Dataset } from '@radioprint/datasets';
import { createEngine } from '@radioprint/engine';
import type { Detections } from '@radioprint/openset';
import {
  authenticate,
  embedFromDataset,
  namesTransmitters,
  type Authenticator,
  type TrainedRun,
} from '@radioprint/pipeline';
import { findDataset, type Database } from '@radioprint/store';
import { check, nameSchema } from '@radioprint/study';
import { withDatabase } from '../connection.js';
import { cacheStored, withScratchFile, writeSource } from '../dataset-cache.js';
import { loadRun } from '../load-run.js';
import { note, plural, print } from '../output.js';
import { toCsv } from '../report/tables.js';

const BURSTS_PER_PASS = 16_384;

/** The path of the bursts to score. Files are read into `scratch`, since nothing needs them afterwards. */
async function locateDataset(db: Database, references: string[], flags: object, scratch: string): Promise<string> {
  const options = check(importOptionsSchema, flags);
  const [name] = references;
  if (references.length === 1 && Object.keys(options).length === 0 && nameSchema.safeParse(name).success) {
    // An imported name comes before a folder of the same name, which is often where it was imported from.
    const imported = await findDataset(db, name).catch((error: unknown) => {
      if (!existsSync(name)) throw new InputError(`There is no file "${name}". ${messageOf(error)}`);
    });
    if (imported) return (await cacheStored(db, imported.hash)).path;
  }
  await writeSource(await openRecordings(references, { ...options, allowUnlabelled: true }), scratch);
  return scratch;
}

function predictionsOf(
  dataset: Dataset,
  bursts: Int32Array,
  { labels, identities, scores }: Detections,
  authenticator: Authenticator,
) {
  const { authorized } = authenticator;
  const hasNames = namesTransmitters(authenticator);
  const { values, codes } = dataset.transmitters;
  return Array.from(bursts, (burst, row) => ({
    burst,
    transmitter: values[codes[burst]] || null,
    accepted: labels[row] < authorized.length,
    ...(hasNames && {
      decision: authorized.at(labels[row]) ?? 'unknown',
      identity: authorized.at(identities[row]) ?? null,
    }),
    score: scores[row],
  }));
}

async function printPredictions(
  { input, model, authenticator }: TrainedRun,
  dataset: Dataset,
  format: string,
): Promise<void> {
  const [given, wanted] = [dataset.shape, model.spec.inputShape].map((shape) => shape.join('×'));
  if (given !== wanted) {
    throw new InputError(
      `These bursts are ${given}, but the run was trained on ${wanted}. ` +
        'Read them with the options of its training data, such as --length or --window.',
    );
  }
  // One thread, as in a worker: more would change the last bits of the scores.
  const engine = await createEngine({ name: 'onnx', threads: 1 });
  let accepted = 0;
  for (let start = 0; start < dataset.bursts; start += BURSTS_PER_PASS) {
    const bursts = new Int32Array(Math.min(BURSTS_PER_PASS, dataset.bursts - start)).map((_, row) => start + row);
    const detections = authenticate(authenticator, await embedFromDataset(engine, model, dataset, bursts, input));
    const predictions = predictionsOf(dataset, bursts, detections, authenticator);
    accepted += predictions.filter((prediction) => prediction.accepted).length;
    if (format === 'json') {
      const isLast = start + bursts.length === dataset.bursts;
      print(
        `${start === 0 ? '[\n' : ''}${predictions.map((row) => JSON.stringify(row)).join(',\n')}${isLast ? '\n]' : ','}`,
      );
    } else {
      print(
        toCsv([...(start === 0 ? [Object.keys(predictions[0])] : []), ...predictions.map((row) => Object.values(row))]),
      );
    }
  }
  note(`Accepted ${accepted.toLocaleString('en')} of ${plural(dataset.bursts, 'burst')}.`);
}

export function predict(id: string, references: string[], { format, ...flags }: { format: string }): Promise<void> {
  return withScratchFile(async (scratch) => {
    const [run, path] = await withDatabase(
      async (db) => [await loadRun(db, id), await locateDataset(db, references, flags, scratch)] as const,
    );
    const dataset = openDataset(path);
    await printPredictions(run, dataset, format).finally(() => dataset.close());
  });
}
