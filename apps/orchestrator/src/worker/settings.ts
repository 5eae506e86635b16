import type { DeviceChoice } from './devices.js';

/** Of metrics and health. */
export const DEFAULT_PORT = 9464;

/** In seconds. The `worker` command has a flag for each. */
export const DEFAULT_TIMINGS = {
  /** A worker that is silent for this long loses its tasks. */
  lease: 15,
  /** How long a training may take to write its checkpoint when it is asked to stop. */
  grace: 20,
  checkpointEvery: 60,
  /** A task that reports no progress for this long has hung. */
  stallTimeout: 1800,
  /** The first pause of a worker that keeps failing. With 0 it never pauses. */
  pause: 30,
};

export type WorkerSettings = typeof DEFAULT_TIMINGS & {
  devices: DeviceChoice;
  slotsPerDevice: number;
  /** The script that computes tasks in place of task-process.js, for measuring and testing all that surrounds it. */
  taskProgram?: string;
};
