import { InputError } from '@radioprint/core';
import { missingEngine, runsOn, type EngineName } from '@radioprint/engine';
import { radioprintHome } from '../home.js';
import { Child } from './child.js';
import type { WorkerSettings } from './settings.js';

/** Why the engine cannot work on all the worker's devices, if so. Only a real start on a GPU tells. */
async function obstacleTo(engine: EngineName, settings: WorkerSettings): Promise<string | undefined> {
  const { kind, places } = settings.devices;
  if (!runsOn(engine, kind)) return `It does not run on ${kind}.`;
  const missing = missingEngine(engine, radioprintHome());
  if (missing || kind === 'cpu') return missing;
  const obstacles = await Promise.all(
    places.map(async (place) => {
      const child = new Child(engine, place, settings);
      const answer = await child.ask({ type: 'check' });
      await child.kill();
      return answer.type === 'failure' ? `On ${place.name}: ${answer.reason}` : undefined;
    }),
  );
  return obstacles.find(Boolean);
}

/** Those of `engines` that work on the worker's devices, and why the others do not. Throws if fewer than `atLeast` do. */
export async function usableEngines(engines: readonly EngineName[], settings: WorkerSettings, atLeast: number) {
  const usable: EngineName[] = [];
  const obstacles: string[] = [];
  for (const engine of engines) {
    const obstacle = await obstacleTo(engine, settings);
    if (obstacle) obstacles.push(`The engine ${engine} cannot be used. ${obstacle}`);
    else usable.push(engine);
  }
  if (usable.length < atLeast) throw new InputError(obstacles.join('\n'));
  return { usable, obstacles };
}
