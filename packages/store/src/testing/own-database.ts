import { randomUUID } from 'node:crypto';
import { openDatabase } from '../index.js';

/** Another database on the same server, as an administrator would hand it out: its owner is no superuser. */
export async function openOwnDatabase(server) {
  const name = `lab_${randomUUID().slice(0, 8)}`;
  const url = Object.assign(new URL(server.url), { username: name, password: randomUUID(), pathname: name });
  await server.pool.query(`CREATE ROLE ${name} LOGIN PASSWORD '${url.password}'`);
  await server.pool.query(`CREATE DATABASE ${name} OWNER ${name}`);
  return openDatabase({ url: url.href });
}
