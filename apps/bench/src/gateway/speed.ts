import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Measurement } from '../benchmark.js';
import type { Client } from './client.js';
import { capacity, latencyOf, underLoad } from './load.js';
import { PAPER_METHOD, withSite, type Site } from './site.js';

const RATE = 2000;

/** The cores that this process may use, from a list such as 0-2,5. */
function allowedCores(): number[] {
  const [, list] = /Cpus_allowed_list:\s*(\S+)/.exec(readFileSync('/proc/self/status', 'utf8'))!;
  return list.split(',').flatMap((range) => {
    const [first, last = first] = range.split('-').map(Number);
    return Array.from({ length: last - first + 1 }, (_, i) => first + i);
  });
}

const moveTo = (cores: number[]) => execFileSync('taskset', ['-apc', cores.join(), `${process.pid}`]);

/** Of all its threads. Linux counts them in hundredths. */
function processorSeconds(pid: number): number {
  const [user, system] = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1].split(' ').slice(11, 13);
  return (Number(user) + Number(system)) / 100;
}

/** An enrolment, a revocation and a swap, under load. */
async function throughChanges(client: Client, { lab, field }: Site, authorized: string[]) {
  const newcomer = lab.find(({ transmitter }) => !authorized.includes(transmitter))!.transmitter;
  const [leaver] = authorized;
  let revokedAt = Infinity;
  const exchanges = await underLoad(client, field, RATE, async () => {
    await sleep(1000);
    await client.enrol(newcomer, lab);
    await sleep(1500);
    await client.revoke(leaver);
    revokedAt = performance.now();
    if (!(await client.retrained())) throw new Error('No retraining passed validation.');
    await sleep(2000);
  });
  const afterwards = exchanges.filter(({ burst, sentAt }) => burst.transmitter === leaver && sentAt > revokedAt);
  return {
    'requests through the changes': exchanges.length,
    failed: exchanges.filter(({ verdict }) => !verdict).length,
    "revoked radio's bursts sent": afterwards.length,
    accepted: afterwards.filter(({ verdict }) => verdict?.accepted).length,
    'p99 meanwhile, ms': latencyOf(exchanges, 0.99),
    'slowest, ms': latencyOf(exchanges, 1),
  };
}

/** The gateway has one core. The callers and the worker share the others, and Postgres goes where there is room. */
export const speedBenchmark = (): Promise<Measurement> =>
  withSite(async (site) => {
    const cores = allowedCores();
    const [{ id, authorized }] = await site.train(PAPER_METHOD, 5, 1);
    const client = await site.serve(id, ['taskset', '-c', `${cores.at(-1)}`]);
    if (cores.length > 1) moveTo(cores.slice(0, -1));
    try {
      await site.cluster.startWorkers(1, ['--slots', '1']);
      // The first rounds warm the compiler up.
      await capacity(client, site.field, { callers: 64, batch: 1 });
      await underLoad(client, site.field, RATE, () => sleep(3000));
      const steady = await underLoad(client, site.field, RATE, () => sleep(30_000));
      const spent = processorSeconds(client.program.pid);
      const singly = await capacity(client, site.field, { callers: 64, batch: 1 });
      const processorMicroseconds = (1e6 * (processorSeconds(client.program.pid) - spent)) / singly.bursts;
      const batched = await capacity(client, site.field, { callers: 4, batch: 32 });
      const changes = await throughChanges(client, site, authorized);
      await client.close();
      const failed = changes.failed + steady.filter(({ verdict }) => !verdict).length;
      if (failed + changes.accepted > 0) {
        throw new Error(`${failed} requests failed, and ${changes.accepted} bursts of a revoked radio were accepted.`);
      }
      const details = {
        'median, ms': latencyOf(steady, 0.5),
        'most bursts/s, singly': singly.perSecond,
        'processor time of each, µs': processorMicroseconds,
        'in batches of 32': batched.perSecond,
        ...changes,
      };
      return { ours: latencyOf(steady, 0.99), unit: `ms p99 at ${RATE} bursts/s`, details };
    } finally {
      moveTo(cores);
    }
  });
