export { RUN_ID_LENGTH } from '../runs.js';
export { createToken, findTokenHolder, listTokens, revokeToken, type TokenHolder, type TokenRole } from './tokens.js';
export { EVENT_KINDS, readEvents, recordDecisions, trimDecisions, type AuditEvent, type EventKind } from './audit.js';
export { createGateway, deleteGateway, listGateways, type GatewayRecord, type NewTransmitter } from './gateways.js';
export { beginRetraining, endRetraining, inspectRetraining, swapModel, type RetrainingProgress } from './retraining.js';
export {
  enrolTransmitter,
  revokeTransmitter,
  watchRoster,
  type GatewayModel,
  type GatewayTransmitter,
  type Roster,
  type RosterWatch,
} from './roster.js';
export { findFinishedRun, readModelFiles, type FinishedRun, type ModelHashes } from './run-files.js';
