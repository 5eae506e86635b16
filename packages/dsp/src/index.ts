export {
  fleetSchema,
  simulateFleet,
  SIMULATION_VERSION,
  type Fleet,
  type FleetBatch,
  type FleetSettings,
} from './fleets/simulate.js';
export { NORMALIZATIONS, normalizeBursts, type Normalization } from './transforms/normalize.js';
export { augmentationSchema, augmentBursts, type Augmentation } from './transforms/augment.js';
export { resample, retime, type Timing } from './transforms/resample.js';
export { createBurstDetector, type BurstDetectorOptions, type DetectedBurst } from './capture/burst-detector.js';
export type { StreamSearch } from './capture/segments.js';
