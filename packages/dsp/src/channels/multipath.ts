import type { Random } from '@radioprint/core';
import { amplify, meanPower, powerFromDb } from '../iq.js';

export interface MultipathProfile {
  /** Echoes after the direct path, one per sample of delay. */
  readonly echoes: number;
  /** Their expected total power, relative to the direct path. */
  readonly echoDb: number;
  /** How much weaker each echo is than the one before, on average. */
  readonly decayDb: number;
}

/** A Rician impulse response, as I/Q: a direct path of 1, then complex Gaussian echoes that decay exponentially. */
export function drawMultipath({ echoes, echoDb, decayDb }: MultipathProfile, random: Random): Float32Array {
  const decay = powerFromDb(-decayDb);
  const totalShare = decay === 1 ? echoes : (1 - decay ** echoes) / (1 - decay);
  const response = new Float32Array(2 + 2 * echoes);
  response[0] = 1;
  for (let i = 2, power = powerFromDb(echoDb) / totalShare; i < response.length; i += 2, power *= decay) {
    response[i] = Math.sqrt(power / 2) * random.normal();
    response[i + 1] = Math.sqrt(power / 2) * random.normal();
  }
  return response;
}

/**
 * The same link some time later: one Gauss–Markov step, after which each echo has the given correlation with its old
 * value, and the same expected power.
 */
export function driftMultipath(
  response: Float32Array,
  profile: MultipathProfile,
  correlation: number,
  random: Random,
): Float32Array {
  const innovation = Math.sqrt(1 - correlation ** 2);
  return drawMultipath(profile, random).map((fresh, i) =>
    i < 2 ? fresh : correlation * response[i] + innovation * fresh,
  );
}

/** Convolves in place with an impulse response scaled to unit energy, which keeps the power of a white signal. */
export function applyMultipath(iq: Float32Array, response: Float32Array): void {
  const taps = response.slice();
  amplify(taps, 1 / Math.sqrt((meanPower(taps) * taps.length) / 2));
  // Last sample first, so that each sum reads only samples that are still unfiltered.
  for (let i = iq.length - 2; i >= 0; i -= 2) {
    const reach = Math.min(taps.length, i + 2);
    let re = 0;
    let im = 0;
    for (let k = 0; k < reach; k += 2) {
      re += taps[k] * iq[i - k] - taps[k + 1] * iq[i - k + 1];
      im += taps[k] * iq[i - k + 1] + taps[k + 1] * iq[i - k];
    }
    iq[i] = re;
    iq[i + 1] = im;
  }
}
