// How well a gateway decides, on bursts that no training, gate or validation has seen.
import { Random } from '@radioprint/core';
import type { Benchmark } from '../benchmark.js';
import type { Burst, Client, Verdict } from './client.js';
import { withSite, type Site } from './site.js';

const REPEATS = 3;
const NEWCOMERS = 2;

export const shareOf = (outcomes: boolean[]) => outcomes.filter(Boolean).length / outcomes.length;

type Tally = (measure: string, outcome: boolean) => void;

async function followChanges(client: Client, site: Site, run: { id: string; authorized: string[] }, tally: Tally) {
  const { lab, field } = site;
  const unknown = [...new Set(lab.map(({ transmitter }) => transmitter))].filter(
    (name) => !run.authorized.includes(name),
  );
  const newcomers = new Random([run.authorized.join()]).shuffle(unknown).slice(0, NEWCOMERS);
  const [leaver] = run.authorized;
  function partOf({ transmitter }: Burst) {
    if (transmitter === leaver) return 'revoked';
    return run.authorized.includes(transmitter) ? 'known' : newcomers.includes(transmitter) ? 'newcomers' : 'strangers';
  }
  async function measure(phase: string): Promise<void> {
    (await client.judge(field)).forEach(({ accepted, identity }, i) => {
      const part = partOf(field[i]);
      tally(
        `${phase}, ${part}`,
        part === 'known' || part === 'newcomers' ? identity === field[i].transmitter : accepted,
      );
    });
  }
  await measure('before');
  for (const name of newcomers) await client.enrol(name, lab);
  await client.revoke(leaver);
  await measure('LSH');
  // Only now, so that no swap can come before that measurement.
  const worker = site.cluster.startWorker(['--slots', '1']);
  tally('swapped', await client.retrained());
  await measure('after');
  worker.signal('SIGTERM');
  await worker.ended;
}

/** The shares of bursts accepted, before two enrolments and a revocation, under LSH, and after the retraining. */
export const accuracyBenchmark =
  (method: object): Benchmark =>
  () =>
    withSite(async (site) => {
      const outcomes = new Map<string, boolean[]>();
      for (const run of await site.train(method, 5, REPEATS)) {
        const client = await site.serve(run.id);
        await followChanges(client, site, run, (measure, outcome) => outcomes.getOrInsert(measure, []).push(outcome));
        await client.close();
      }
      const details = Object.fromEntries([...outcomes.keys()].sort().map((key) => [key, shareOf(outcomes.get(key)!)]));
      return { ours: details['LSH, newcomers'], unit: "of newcomers' bursts accepted at once", details };
    });

const SPOOFERS = ['broadcom', 'CSR', 'raspi'];
const VICTIMS = ['smartplug', 'smartmotion-2'];

/** Each burst claims to be from the owner of the address that it carries, as a receiver would take it to be. */
export async function spoofingDemo(site: Site) {
  const { lab, field } = site;
  const owners = new Map(lab.filter((b) => VICTIMS.includes(b.transmitter)).map((b) => [b.address, b.transmitter]));
  const bursts = field.filter(({ address }) => owners.has(address));
  const bystanders = [...new Set(lab.map(({ transmitter }) => transmitter))].filter(
    (name) => !VICTIMS.includes(name) && !SPOOFERS.includes(name),
  );
  const [{ id }] = await site.train({ method: 'recommended' }, { names: [...VICTIMS, ...bystanders] }, 1);
  const client = await site.serve(id);
  async function bySender(): Promise<Record<string, Verdict[]>> {
    const verdicts = await client.judge(
      bursts,
      bursts.map(({ address }) => owners.get(address)!),
    );
    return Object.groupBy(verdicts, (_, i) => bursts[i].transmitter) as Record<string, Verdict[]>;
  }
  const asStrangers = await bySender();
  for (const name of SPOOFERS) await client.enrol(name, lab);
  const asInsiders = await bySender();
  await client.close();
  return { asStrangers, asInsiders };
}

export const spoofingBenchmark: Benchmark = async () => {
  const { asStrangers, asInsiders } = await withSite(spoofingDemo);
  const count = (verdicts: Verdict[]) => verdicts.filter(({ accepted }) => accepted).length;
  const details = [...VICTIMS, ...SPOOFERS].map((name) => {
    const named = asInsiders[name].filter(({ reason }) => reason === 'wrong-claim').length;
    const later = `${count(asInsiders[name])} once the spoofers are enrolled, with ${named} wrong claims`;
    return [name, `${count(asStrangers[name])} of ${asStrangers[name].length} accepted, ${later}`] as const;
  });
  const spoofed = SPOOFERS.flatMap((name) => asStrangers[name]);
  return {
    ours: count(spoofed) / spoofed.length,
    unit: 'of spoofed bursts accepted',
    details: Object.fromEntries(details),
  };
};
