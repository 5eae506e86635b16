import { setTimeout as sleep } from 'node:timers/promises';
import { quantile } from '@radioprint/core';
import type { Burst, Client, Verdict } from './client.js';

export interface Exchange {
  burst: Burst;
  sentAt: number;
  milliseconds: number;
  /** Nothing, if the request failed. */
  verdict?: Verdict;
}

const bodiesOf = (bursts: Burst[]) => bursts.map(({ values }) => JSON.stringify({ burst: values }));

/**
 * Sends a request for each burst at a steady rate, whether or not earlier ones have been answered, until `during` ends.
 * A latency counts from when its request was due, so a stall cannot hide.
 */
export async function underLoad(client: Client, bursts: Burst[], perSecond: number, during: () => Promise<unknown>) {
  const bodies = bodiesOf(bursts);
  const exchanges: Promise<Exchange>[] = [];
  const start = performance.now();
  async function send(i: number, dueAt: number): Promise<Exchange> {
    const sentAt = performance.now();
    const verdict = await client.call<Verdict>('POST', '/authenticate', bodies[i]).catch(() => undefined);
    return { burst: bursts[i], sentAt, milliseconds: performance.now() - dueAt, verdict };
  }
  const timer = setInterval(() => {
    for (let dueAt; (dueAt = start + (1000 * exchanges.length) / perSecond) <= performance.now();) {
      exchanges.push(send(exchanges.length % bursts.length, dueAt));
    }
  }, 1);
  await during().finally(() => clearInterval(timer));
  return Promise.all(exchanges);
}

export function latencyOf(exchanges: Exchange[], share: number): number {
  return quantile(Float64Array.from(exchanges, ({ milliseconds }) => milliseconds).sort(), share);
}

/** How many bursts get through, with `callers` that each send again as soon as they are answered. */
export async function capacity(
  client: Client,
  bursts: Burst[],
  { callers, batch }: { callers: number; batch: number },
) {
  const [path, bodies] =
    batch === 1
      ? ['/authenticate', bodiesOf(bursts)]
      : ['/authenticate/batch', [JSON.stringify({ bursts: bursts.slice(0, batch).map(({ values }) => values) })]];
  let [requests, going] = [0, true];
  const start = performance.now();
  const calling = Array.from({ length: callers }, async () => {
    while (going) await client.call('POST', path, bodies[requests++ % bodies.length]);
  });
  await Promise.all([...calling, sleep(3000).then(() => (going = false))]);
  return { bursts: requests * batch, perSecond: (1000 * requests * batch) / (performance.now() - start) };
}
