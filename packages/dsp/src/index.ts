export {
  fleetSchema,
  simulateFleet,
  SIMULATION_VERSION,
  type Fleet,
  type FleetBatch,
  type FleetSettings,
} from './fleets/simulate.js';
export { NORMALIZATIONS, normalizeBursts, type Normalization } from './transforms/normalize.js';
