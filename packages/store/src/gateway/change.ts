import { randomUUID } from 'node:crypto';
import type { Database, Transaction } from '../database.js';
import type { NewEvent } from './audit.js';

export const goneError = (name: string) => new Error(`The gateway "${name}" is no longer in the database.`);

/**
 * Makes one change to a gateway at a time, together with its event and a new stamp. `change` gives the event, or nothing
 * if it changed nothing. It is on disk when this returns, whatever the server's settings.
 */
export function changeGateway(
  db: Database,
  gatewayName: string,
  change: (tx: Transaction, stamp: string) => Promise<NewEvent | undefined>,
): Promise<boolean> {
  return db.prisma.$transaction(async (tx) => {
    // A process that freezes here must not keep another from revoking.
    await tx.$executeRaw`SET LOCAL idle_in_transaction_session_timeout = '10s'`;
    await tx.$executeRaw`
      SELECT set_config('synchronous_commit', 'on', true) WHERE current_setting('synchronous_commit') = 'off'`;
    const [gateway] = await tx.$queryRaw<{ stamp: string }[]>`
      SELECT stamp::text FROM gateway WHERE name = ${gatewayName} FOR NO KEY UPDATE`;
    if (!gateway) throw goneError(gatewayName);
    const event = await change(tx, gateway.stamp);
    if (!event) return false;
    await tx.gatewayEvent.createMany({ data: { gatewayName, ...event } });
    await tx.gateway.updateMany({ where: { name: gatewayName }, data: { stamp: randomUUID() } });
    return true;
  });
}
