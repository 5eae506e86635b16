import { Random, rowOf } from '@radioprint/core';
import { oneAtATime } from '@radioprint/models';
import { openLsh, type Embeddings } from '@radioprint/openset';
import type { Change, Deployment } from './adapt.js';
import { authenticate, type Authenticator } from './authenticator.js';
import { readInputs } from './train.js';

const QUERIES = 200;
const WARM_UPS = 20;

/** The least work that gives a decision. An LSH detector would go on to score the bursts that it rejects. */
function deciderOf(authenticator: Authenticator): (embedding: Embeddings) => unknown {
  const { detector } = authenticator;
  if (detector.kind !== 'lsh' || detector.thresholds) return (embedding) => authenticate(authenticator, embedding);
  const index = openLsh(detector).authenticator;
  return ({ features }) => features.data.some(Boolean) && index.authenticate(features.data);
}

/** Mean milliseconds for test bursts that come one at a time: in all, and after the network. */
export function measureLatency({ engine, dataset, settings, split }: Change, { model, authenticator }: Deployment) {
  const { bursts } = split.test;
  const random = new Random([settings.seed, 'latency']);
  const chosen = new Int32Array(WARM_UPS + QUERIES).map(() => bursts[random.integer(bursts.length)]).sort();
  const samples = readInputs(dataset, chosen, settings.input);
  const decide = deciderOf(authenticator);
  return oneAtATime(engine, model, async (embed) => {
    const latency = { query: 0, lookup: 0 };
    for (const [turn, row] of random.permutation(samples.rows).entries()) {
      const start = performance.now();
      const embedding = await embed(rowOf(samples, row));
      const embedded = performance.now();
      decide(embedding);
      const end = performance.now();
      if (turn < WARM_UPS) continue;
      latency.query += (end - start) / QUERIES;
      latency.lookup += (end - embedded) / QUERIES;
    }
    return latency;
  });
}
