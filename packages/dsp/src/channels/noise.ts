import type { Random } from '@radioprint/core';

/** Adds complex white Gaussian noise in place. `power` is its mean I² + Q². */
export function addNoise(iq: Float32Array, power: number, random: Random): void {
  const deviation = Math.sqrt(power / 2);
  for (let i = 0; i < iq.length; i++) iq[i] += deviation * random.normal();
}
