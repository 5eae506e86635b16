import { InputError } from '@radioprint/core';
import { chooseGateway } from '@radioprint/gateway';
import {
  deleteGateway,
  listGateways,
  readEvents,
  RUN_ID_LENGTH,
  type Database,
  type EventKind,
} from '@radioprint/store';
import { withDatabase } from '../connection.js';
import { alignColumns, note, print, printJson } from '../output.js';

async function findGateway(db: Database, reference?: string) {
  const gateway = chooseGateway(await listGateways(db), reference);
  if (gateway) return gateway;
  throw new InputError('There is no such gateway. `radioprint gateway list` shows those that there are.');
}

export function list(options: { format: string }): Promise<void> {
  return withDatabase(async (db) => {
    const gateways = (await listGateways(db)).map(({ name, runKey, transmitters, models }) => ({
      name,
      run: runKey.slice(0, RUN_ID_LENGTH),
      authorized: transmitters.filter(({ role }) => role === 'authorized').length,
      revoked: transmitters.filter(({ role }) => role === 'revoked').length,
      version: models[0].version,
      retraining: models.length > 1 ? models.at(-1)!.status : null,
    }));
    if (options.format === 'json') return printJson(gateways);
    if (gateways.length === 0) return note('There are no gateways. Start one with `radioprint gateway RUN`.');
    const rows = gateways.map((gateway) => Object.values(gateway).map((value) => `${value ?? '-'}`));
    print(alignColumns([Object.keys(gateways[0]), ...rows]));
  });
}

export function audit(
  reference: string | undefined,
  { format, ...filter }: { format: string; kind?: EventKind; transmitter?: string; before?: number; limit: number },
): Promise<void> {
  return withDatabase(async (db) => {
    const events = await readEvents(db, (await findGateway(db, reference)).name, filter);
    if (format === 'json') return printJson(events);
    const rows = events.map(({ id, at, kind, actor, transmitter, details }) => [
      `${id}`,
      at.toISOString(),
      kind,
      actor ?? '-',
      transmitter ?? '-',
      JSON.stringify({ ...details, validation: undefined }),
    ]);
    print(alignColumns([['id', 'at', 'kind', 'actor', 'transmitter', 'details'], ...rows]));
  });
}

export function remove(reference: string, { yes }: { yes?: boolean }): Promise<void> {
  return withDatabase(async (db) => {
    const gateway = await findGateway(db, reference);
    if (!yes) {
      throw new InputError(`This erases the enrolments, revocations and audit log of "${gateway.name}". Add --yes.`);
    }
    await deleteGateway(db, gateway);
    note(`Deleted the gateway "${gateway.name}". \`radioprint db gc\` frees its bursts.`);
  });
}
