import type { EngineName } from '../engine.js';
import { describeMissing, findInstallations, setupFolder, tensorflowEnvironment } from './locations.js';

// Only the tensorflow engine needs anything of its surroundings: onnx's runtime comes inside its npm package.

/** What to add to the environment of a process that will create this engine. It must be there as the process starts. */
export function engineEnvironment(name: EngineName, home: string): Record<string, string> {
  return name === 'tensorflow' ? tensorflowEnvironment(setupFolder(home)) : {};
}

/** What is missing and how to get it, or undefined if the engine is installed. It loads nothing. */
export function missingEngine(name: EngineName, home: string): string | undefined {
  const setup = setupFolder(home);
  return name === 'tensorflow' && findInstallations(setup).length === 0 ? describeMissing(setup) : undefined;
}
