// Which workers may take a task. A queue cannot filter its jobs, so each requirement has a queue of its own.
import { runsOn, type Device, type EngineName } from '@radioprint/engine';
import { COMPUTATION_VERSION } from './keys.js';

/** What a study may require, narrowest first. `gpu` is either of the two before it. */
export const REQUIRED_DEVICES = ['cpu', 'cuda', 'webgpu', 'gpu'] as const;
export type RequiredDevice = (typeof REQUIRED_DEVICES)[number];

export function deviceSatisfies(device: Device, required?: RequiredDevice): boolean {
  return required === undefined || (required === 'gpu' ? device !== 'cpu' : device === required);
}

export function queueOf(engine: EngineName, required?: RequiredDevice): string {
  return `${engine}${required ? `-${required}` : ''}-v${COMPUTATION_VERSION}`;
}

/** The queues whose tasks an engine on this device may take, narrowest first. */
export function queuesServedBy(engine: EngineName, device: Device): string[] {
  if (!runsOn(engine, device)) return [];
  return [...REQUIRED_DEVICES, undefined]
    .filter((required) => deviceSatisfies(device, required))
    .map((required) => queueOf(engine, required));
}
