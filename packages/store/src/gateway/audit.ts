import type { Database } from '../database.js';
import { query, sql } from '../sql.js';

const CHANGE_KINDS = ['created', 'enrolled', 'revoked', 'retraining', 'swapped', 'rejected', 'failed'] as const;
export const EVENT_KINDS = [...CHANGE_KINDS, 'decisions'] as const;
export type EventKind = (typeof EVENT_KINDS)[number];

export interface AuditEvent {
  id: number;
  at: Date;
  kind: EventKind;
  actor: string | null;
  transmitter: string | null;
  details: object;
}

export type NewEvent = Pick<AuditEvent, 'kind' | 'details'> & Partial<Pick<AuditEvent, 'actor' | 'transmitter'>>;

interface EventFilter {
  /** By default, all but decisions. */
  kind?: EventKind;
  transmitter?: string;
  /** An event's id, for the next page. */
  before?: number;
  limit: number;
}

/** Newest first. */
export async function readEvents(db: Database, gatewayName: string, filter: EventFilter): Promise<AuditEvent[]> {
  const { kind, transmitter, before, limit } = filter;
  const events = await db.prisma.gatewayEvent.findMany({
    where: { gatewayName, kind: kind ?? { in: [...CHANGE_KINDS] }, transmitter, id: { lt: before } },
    omit: { gatewayName: true },
    orderBy: { id: 'desc' },
    take: limit,
  });
  return events.map((event) => ({ ...event, id: Number(event.id) }) as AuditEvent);
}

export async function recordDecisions(db: Database, gateway: string, tallies: Omit<NewEvent, 'kind'>[]): Promise<void> {
  await query(
    db,
    sql`INSERT INTO gateway_event (gateway_name, kind, actor, transmitter, details)
      SELECT name, 'decisions', actor, transmitter, details
      FROM gateway, json_to_recordset(${JSON.stringify(tallies)}) AS tally(actor text, transmitter text, details json)
      WHERE name = ${gateway}`,
  );
}

/** Keeps the latest `most` rows of decisions, and every other event. */
export async function trimDecisions(db: Database, gateway: string, most: number): Promise<void> {
  const decisions = sql`gateway_event WHERE gateway_name = ${gateway} AND kind = 'decisions'`;
  await query(
    db,
    sql`DELETE FROM ${decisions} AND id <= (SELECT id FROM ${decisions} ORDER BY id DESC OFFSET ${most} LIMIT 1)`,
  );
}
