// Trains briefly on the engine and device that its two arguments name, and reports to doctor (probe.ts).
import { messageOf } from '@radioprint/core';
import { createEngine, EngineUnavailableError, type Device, type EngineName } from '@radioprint/engine';
import { releasePrograms } from '@radioprint/models';
import type { ProbeMessage, ProbeOutcome } from './probe.js';
import { runTrials } from './trials.js';

const send = (message: ProbeMessage) => process.send?.(message);

async function probe(name: EngineName, device: Device): Promise<ProbeOutcome> {
  try {
    const engine = await createEngine({ name, device });
    const trials = await runTrials(engine, () => send({ kind: 'progress' }));
    await releasePrograms(engine);
    return { kind: 'trained', runtime: engine.description, trials };
  } catch (error) {
    return { kind: error instanceof EngineUnavailableError ? 'unavailable' : 'failed', message: messageOf(error) };
  }
}

send(await probe(process.argv[2] as EngineName, process.argv[3] as Device));
