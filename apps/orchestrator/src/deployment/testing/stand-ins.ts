// No container engine is needed: the commands that the deployment files hold are run as plain processes.
import { spawn, spawnSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { join } from 'node:path';
import { afterAll, beforeAll, expect } from '@jest/globals';
import { freePort, openDatabase } from '@radioprint/store';
import { describeWith } from '../../../../../testing/requirements.js';
import { scratchFolder, waitFor } from '../../../../../testing/scratch.js';
import { commandLine, REPOSITORY, TINY_STUDY } from '../../testing/cli.js';

export const RADIOPRINT = [process.execPath, join(REPOSITORY, 'bundle/dist/radioprint.js')];

export const describeWithPrograms = (...names) =>
  describeWith(
    names.join(', '),
    names.every((name) => spawnSync('sh', ['-c', 'command -v "$0"', name]).status === 0),
  );

export function runProgram([program, ...args], environment = {}, input = undefined) {
  return spawnSync(program, args, {
    cwd: REPOSITORY,
    env: { ...process.env, ...environment },
    encoding: 'utf8',
    input,
  });
}

/** Gives a way to start programs in a scratch folder. Those still running are killed after the enclosing suite. */
export function backgroundPrograms() {
  const started = [];
  afterAll(() => Promise.all(started.map(({ child, ended }) => (child.kill('SIGKILL'), ended))));
  const folder = scratchFolder();
  function start([program, ...args], environment = {}) {
    const env = { ...process.env, RADIOPRINT_HOME: join(folder, 'home'), ...environment };
    const child = spawn(program, args, { cwd: folder, env });
    const running = {
      child,
      output: '',
      ended: once(child, 'close').then(([code]) => code),
      until: (condition) =>
        waitFor(() => {
          if (child.exitCode !== null) throw new Error(`${program} ended with ${child.exitCode}:\n${running.output}`);
          return condition();
        }, 150),
    };
    for (const stream of [child.stdout, child.stderr]) stream.on('data', (text) => (running.output += text));
    started.push(running);
    return running;
  }
  return { folder, start };
}

/** A real Postgres, the passwords that a deployment would be given, and a user who submits studies. */
export function deploymentSite() {
  let db, postgres;
  const programs = backgroundPrograms();
  const userEnvironment = {};
  const site = { ...programs, secrets: undefined, databaseUrl: undefined, redisPort: undefined };
  afterAll(() => db.close());
  const user = commandLine(userEnvironment);
  beforeAll(async () => {
    db = await openDatabase({ home: user.home });
    await db.pool.query('CREATE DATABASE radioprint');
    postgres = Object.assign(new URL(db.url), { pathname: 'radioprint' });
    site.secrets = { POSTGRES_PASSWORD: postgres.password, REDIS_PASSWORD: randomBytes(24).toString('hex') };
    site.databaseUrl = userEnvironment['DATABASE_URL'] = postgres.href;
    site.redisPort = `${await freePort()}`;
  });

  /** A container's environment, with the services' names turned into their addresses here. */
  const located = (environment) => ({
    ...environment,
    DATABASE_URL: environment.DATABASE_URL.replace('@postgres/', `@${postgres.host}/`),
    REDIS_URL: environment.REDIS_URL?.replace(/@redis$/, `@127.0.0.1:${site.redisPort}`),
  });

  async function startRedis(command, environment, [program, flag, check]) {
    const script = command.map((word) => word.replace('/etc/radioprint', join(REPOSITORY, 'infra')));
    const redis = programs.start([...script, '--bind', '127.0.0.1', '--port', site.redisPort], environment);
    const probe = [program, flag, check.replace('redis-cli', `redis-cli -p ${site.redisPort}`)];
    await redis.until(() => runProgram(probe, environment).status === 0);
  }

  /** It listens on the loopback address alone, whatever `command` says. */
  async function startWorker(command, environment, health = '/health') {
    const port = await freePort();
    const worker = programs.start([...command, '--host', '127.0.0.1', '--port', `${port}`], environment);
    const answers = (path) =>
      fetch(`http://127.0.0.1:${port}${path}`).then(
        ({ ok }) => ok,
        () => false,
      );
    await worker.until(() => answers(health));
    return { ...worker, port, answers, log: () => worker.output };
  }

  /** The worker finishes a study, then stops cleanly on SIGTERM, having logged no password. */
  async function expectToWork(worker) {
    await user.ok('submit', user.write('tiny.json', { ...TINY_STUDY, loss: 'aam', repeats: 1 }));
    await user.ok('status', 'tiny', '--watch');
    expect((await user.json('report', 'tiny')).cells[0].n).toBe(1);
    worker.child.kill('SIGTERM');
    expect(await worker.ended).toBe(0);
    for (const password of Object.values(site.secrets)) expect(worker.log()).not.toContain(password);
  }

  /** On loopback, the flag stands for the address that the files give. */
  const startDashboard = (args, environment, health) =>
    startWorker([...RADIOPRINT, ...args, '--require-token'], environment, health);

  /** The server reads the database for a token alone, starts no worker, and stops cleanly on SIGTERM. */
  async function expectToServe({ port, answers, child, ended }) {
    const token = (await user.ok('token', 'create', 'visitor', '--role', 'reviewer')).stdout.trim();
    const workers = await fetch(`http://127.0.0.1:${port}/api/workers`, {
      headers: { authorization: `Bearer ${token}` },
    });
    expect([await answers('/api/workers'), await workers.json()]).toEqual([false, { onDemand: false, items: [] }]);
    child.kill('SIGTERM');
    expect(await ended).toBe(0);
  }

  return Object.assign(site, { located, startRedis, startWorker, expectToWork, startDashboard, expectToServe });
}
