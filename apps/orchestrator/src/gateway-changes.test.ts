import { join } from 'node:path';
import { expect, jest, test } from '@jest/globals';
import { crashEmbeddedServer, findStudy, isOpen } from '@radioprint/store';
import { waitFor } from '../../../testing/scratch.js';
import { burstsOf, gatewaySite, NAMES, shareAs } from './testing/gateways.js';

jest.setTimeout(240_000);
const site = gatewaySite();
const { cli } = site;
const [, BOB, ALICE, ERIN, DAVE] = NAMES;

const when = (gateway, holds) => waitFor(async () => gateway.state().then((state) => holds(state) && state), 200);
const kindsOf = async (gateway) => (await gateway.call('GET', '/audit')).events.map(({ kind }) => kind).reverse();
const noneAccepted = async (gateway, name) => expect(shareAs(await gateway.judge(burstsOf(name)), null)).toBe(1);

async function changeTraining(name, training) {
  await site.db.pool.query(
    `UPDATE gateway SET settings = jsonb_set(settings, '{training}', settings->'training' || $2), stamp = gen_random_uuid()
     WHERE name = $1`,
    [name, training],
  );
}

test('changes made during a retraining hold through the swap, in both processes, and no request fails', async () => {
  const first = await site.serve(site.run, '--name', 'swap', '--no-worker');
  expect(shareAs(await first.judge(burstsOf(DAVE, 80)), DAVE)).toBe(0);
  expect(await first.enrol(DAVE)).toMatchObject({ warnings: [expect.stringMatching(/No worker/)] });
  const atOnce = await first.judge(burstsOf(DAVE, 80));
  expect(shareAs(atOnce, DAVE)).toBeGreaterThan(0.8);
  expect(atOnce.find(({ accepted }) => accepted)).toMatchObject({ model: 'lsh', version: 1 });
  const { retraining } = await when(first, ({ retraining }) => retraining.state === 'waiting');
  expect(retraining.reason).toMatch(/No worker/);
  expect(isOpen(await findStudy(site.db, 'gateway-swap'))).toBe(false);

  await first.enrol(ERIN);
  await first.revoke(ALICE);
  let going = true;
  const versions = new Set();
  const load = (async () => {
    while (going) {
      const verdicts = await first.judge(burstsOf(ALICE, 80));
      expect(shareAs(verdicts, null)).toBe(1);
      expect(shareAs(await first.judge(burstsOf(ERIN, 80)), ERIN)).toBeGreaterThan(0.5);
      versions.add(verdicts[0].version);
    }
  })();
  // With the embedded database, this one brings a worker.
  const second = await site.serve('swap');
  await Promise.race([
    load,
    Promise.all([first, second].map((each) => when(each, ({ byLsh }) => byLsh === 0))),
  ]).finally(() => (going = false));
  await load;
  expect(versions.size).toBeGreaterThan(1);
  for (const gateway of [first, second]) {
    await noneAccepted(gateway, ALICE);
    for (const name of [BOB, DAVE, ERIN]) {
      const verdicts = await gateway.judge(burstsOf(name, 80));
      expect(shareAs(verdicts, name)).toBeGreaterThan(0.8);
      expect(verdicts.find(({ accepted }) => accepted).model).toBe('network');
    }
  }
  const { network } = await first.state();
  expect(network.validation.candidate).toMatchObject({ revoked: 0, byTransmitter: { length: 4 } });
  expect((await kindsOf(first)).slice(0, 5)).toEqual(['created', 'enrolled', 'retraining', 'enrolled', 'revoked']);
  expect((await cli.run('gateway', network.run)).stderr).toMatch(/alone knows who is revoked/);

  await second.revoke(DAVE);
  await noneAccepted(first, DAVE);
});

test('a retraining that diverges or does worse leaves LSH serving, and says so', async () => {
  const gateway = await site.serve(site.run, '--name', 'failing');
  await changeTraining('failing', { learningRate: 1e30, epochs: 2 });
  await gateway.enrol(DAVE);
  const failed = await when(gateway, ({ retraining }) => retraining.state === 'failed');
  expect(failed.retraining).toMatchObject({ version: 4, reason: expect.stringMatching(/blew up/) });

  await changeTraining('failing', { learningRate: 1e-12, epochs: 1 });
  await site.db.pool.query(
    `UPDATE gateway SET settings = settings || '{"detector": {"kind": "max-softmax"}}' WHERE name = 'failing'`,
  );
  expect((await gateway.call('POST', '/retraining')).version).toBe(5);
  const rejected = await when(gateway, ({ retraining }) => retraining.state === 'rejected');
  expect(rejected).toMatchObject({
    byLsh: 1,
    network: { version: 1 },
    retraining: { reason: expect.stringMatching(/now\.$/) },
  });
  expect(shareAs(await gateway.judge(burstsOf(DAVE, 80)), DAVE)).toBeGreaterThan(0.8);
  expect((await kindsOf(gateway)).slice(-4)).toEqual(['retraining', 'failed', 'retraining', 'rejected']);
});

test('a revocation outlasts kill -9, a crash of Postgres, the deletion of every study, and a restore', async () => {
  for (const { name } of await cli.json('gateway', 'list')) await cli.ok('gateway', 'delete', name, '--yes');
  const serve = () => site.serve(site.run, '--no-worker', '--no-retrain');
  const killed = await serve();
  await killed.enrol(DAVE);
  await killed.revoke(ALICE);
  await killed.stop('SIGKILL');

  const restarted = await serve();
  await noneAccepted(restarted, ALICE);
  const everyone = NAMES.flatMap((name) => burstsOf(name, 100));
  const verdicts = await restarted.judge(everyone);
  await restarted.stop();

  await cli.ok('study', 'delete', 'tiny');
  await cli.ok('dataset', 'delete', 'fleet');
  const backup = join(cli.folder, 'all.backup');
  await site.db.pool.query(`UPDATE artifact SET created_at = now() - interval '1 day'`);
  await cli.ok('db', 'gc');
  await cli.ok('db', 'backup', backup);
  expect((await cli.run('db', 'restore', backup)).stderr).toMatch(/gateways: 1/);
  await cli.ok('db', 'restore', backup, '--replace');
  const restored = await serve();
  expect(await restored.judge(everyone)).toEqual(verdicts);
  expect(await kindsOf(restored)).toEqual(['created', 'enrolled', 'revoked']);
  expect((await restored.call('POST', '/retraining')).state).toBe('waiting');

  await crashEmbeddedServer(cli.home, async () => {
    expect((await restored.call('POST', '/authenticate', { burst: burstsOf(BOB)[0] }, null)).status).toBe(503);
  });
  await waitFor(async () => (await restored.call('GET', '/health', undefined, null)).ok);
  expect(await restored.judge(everyone)).toEqual(verdicts);
});
