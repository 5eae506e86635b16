import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from '@jest/globals';
import { REPOSITORY } from '../testing/cli.js';
import { deploymentSite, describeWithPrograms, RADIOPRINT, runProgram } from './testing/stand-ins.js';

const DOCKERFILE = readFileSync(join(REPOSITORY, 'infra/Dockerfile'), 'utf8');
const configure = (environment, ...flags) =>
  runProgram(['docker-compose', '--env-file', '/dev/null', ...flags, 'config', '--format', 'json'], environment);

describeWithPrograms('docker-compose', 'redis-server')('docker-compose.yml', () => {
  const site = deploymentSite();
  let services;
  beforeAll(async () => {
    ({ services } = JSON.parse(configure({ ...site.secrets, CPU_SLOTS: '1' }, '--profile', '*').stdout));
    const { command, environment, healthcheck } = services.redis;
    await site.startRedis(command, environment, ['sh', '-c', healthcheck.test[1]]);
  });

  test.each(['POSTGRES_PASSWORD', 'REDIS_PASSWORD'])('has no default %s', (name) => {
    const { status, stderr } = configure({ ...site.secrets, [name]: '' });
    expect([status === 0, stderr]).toEqual([false, expect.stringContaining(`${name} is missing`)]);
  });

  test('opens no port to the network, and puts no password on a command line', () => {
    const all = Object.values<{ ports?; command; healthcheck? }>(services);
    expect(all.flatMap(({ ports = [] }) => ports.map((port) => port.host_ip))).toEqual(new Array(3).fill('127.0.0.1'));
    const commands = JSON.stringify(all.map(({ command, healthcheck }) => [command, healthcheck]));
    for (const password of Object.values(site.secrets)) expect(commands).not.toContain(password);
  });

  test('starts a GPU worker only in its profile, and builds only images that exist', () => {
    expect(Object.keys(JSON.parse(configure(site.secrets).stdout).services)).toEqual([
      'dashboard',
      'postgres',
      'redis',
      'worker',
    ]);
    for (const name of ['worker', 'gpu-worker', 'dashboard', 'cli'])
      expect(DOCKERFILE).toContain(` AS ${services[name].build.target}\n`);
  });

  test('its Redis keeps every job, and wants the password', () => {
    const ask = (password, ...words) =>
      runProgram(['redis-cli', '-p', site.redisPort, ...words], { REDISCLI_AUTH: password }).stdout;
    const setting = (name) => ask(site.secrets.REDIS_PASSWORD, 'config', 'get', name).split('\n')[1];
    expect([setting('appendonly'), setting('maxmemory-policy')]).toEqual(['yes', 'noeviction']);
    expect(ask(undefined, 'ping')).toContain('NOAUTH');
  });

  test.each(['', 'two words', 'at@sign'])('its Redis does not start with the password "%s"', (REDISCLI_AUTH) =>
    expect(runProgram(['sh', 'infra/start-redis.sh', '--port', '0'], { REDISCLI_AUTH }).status).toBe(2),
  );

  test("its worker passes the image's health check, and works", async () => {
    const { command, environment } = services.worker;
    const worker = await site.startWorker([...RADIOPRINT, ...command], site.located(environment));
    const checks = [...DOCKERFILE.matchAll(/^HEALTHCHECK .*?CMD (.*)/gm)].map(([, json]) =>
      JSON.parse(json.replace('9464', `${worker.port}`)),
    );
    expect(checks.map((check) => runProgram(check).status)).toEqual([0, 0]);
    await site.expectToWork(worker);
    expect(checks.map((check) => runProgram(check).status)).toEqual([1, 1]);
  }, 300_000);

  test('its dashboard passes its health check, and serves a token', async () => {
    const { command, environment, healthcheck } = services.dashboard;
    const dashboard = await site.startDashboard(command, site.located(environment), '/api/session');
    const check = healthcheck.test.slice(1).map((word) => word.replace('7373', `${dashboard.port}`));
    expect(runProgram(check).status).toBe(0);
    await site.expectToServe(dashboard);
    expect(runProgram(check).status).toBe(1);
  }, 300_000);

  test('its GPU worker refuses to start without a GPU', async () => {
    const { command, environment } = services['gpu-worker'];
    const worker = site.start([...RADIOPRINT, ...command, '--host', '127.0.0.1', '--port', '0'], {
      ...site.located(environment),
      CUDA_VISIBLE_DEVICES: '99',
    });
    expect([await worker.ended, worker.output]).toEqual([2, expect.stringContaining('cannot run on cuda')]);
  });
});
