import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import pg from 'pg';
import { scratchFolder, serverIsUp, waitFor } from '../../../../testing/scratch.js';
import { attachEmbeddedServer } from './attach.js';

const home = scratchFolder();
const lockFile = join(home, 'postgres', 'data', 'postmaster.pid');

async function query(url, sql) {
  const client = new pg.Client({ connectionString: url });
  try {
    await client.connect();
    return (await client.query(sql)).rows;
  } finally {
    await client.end();
  }
}

test('users who race on an empty folder share one server, and the last of them stops it', async () => {
  const users = await Promise.all([1, 2, 3].map(() => attachEmbeddedServer(home)));
  expect(new Set(users.map((user) => user.url)).size).toBe(1);
  await users[0].detach();
  expect(await query(users[1].url, 'SELECT 1 AS up')).toEqual([{ up: 1 }]);
  await Promise.all(users.slice(1).map((user) => user.detach()));
  expect(serverIsUp(home)).toBe(false);
});

test('it listens on loopback alone, and wants a password that only its owner can read', async () => {
  const { url, detach } = await attachEmbeddedServer(home);
  try {
    expect(await query(url, 'SHOW listen_addresses')).toEqual([{ listen_addresses: '127.0.0.1' }]);
    expect(new URL(url).password).toMatch(/^[0-9a-f]{48}$/);
    await expect(query(url.replace(new URL(url).password, 'wrong'), 'SELECT 1')).rejects.toThrow('password');
    expect(statSync(join(home, 'postgres')).mode & 0o077).toBe(0);
  } finally {
    await detach();
  }
});

test('a user who arrives while the last one leaves gets a working server', async () => {
  let user = await attachEmbeddedServer(home);
  for (let round = 0; round < 3; round++) {
    [user] = await Promise.all([attachEmbeddedServer(home), user.detach()]);
    expect(await query(user.url, 'SELECT 1 AS up')).toEqual([{ up: 1 }]);
  }
  await user.detach();
});

test('the server stops after its only user is killed', async () => {
  const built = new URL('../../dist/embedded/attach.js', import.meta.url).href;
  const program = `await (await import(${JSON.stringify(built)})).attachEmbeddedServer(process.argv[1]); console.log('up')`;
  const user = spawn(process.execPath, ['--input-type=module', '-e', program, home], {
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  await once(user.stdout, 'data');
  expect(serverIsUp(home)).toBe(true);
  user.kill('SIGKILL');
  await waitFor(() => !serverIsUp(home));
});

test('a lock file from before a reboot, whose process id is now another program, does not block the start', async () => {
  const first = await attachEmbeddedServer(home);
  const lock = readFileSync(lockFile, 'utf8');
  await first.detach();
  const { uid, gid } = statSync(join(home, 'postgres'));
  const other = spawn('sleep', ['60'], { uid, gid });
  writeFileSync(lockFile, lock.replace(/^\d+/, `${other.pid}`));
  try {
    const second = await attachEmbeddedServer(home);
    expect(await query(second.url, 'SELECT 1 AS up')).toEqual([{ up: 1 }]);
    await second.detach();
  } finally {
    other.kill();
  }
});
