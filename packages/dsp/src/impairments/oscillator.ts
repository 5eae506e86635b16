import type { Random } from '@radioprint/core';
import { multiplySample } from '../iq.js';

/** Multiplies sample n by e^(j·(2π·frequency·n + phaseRad)), in place. `frequency` is in cycles per sample. */
export function shiftFrequency(iq: Float32Array, frequency: number, phaseRad = 0): void {
  const stepRe = Math.cos(2 * Math.PI * frequency);
  const stepIm = Math.sin(2 * Math.PI * frequency);
  // In float64 this recurrence drifts by under 1e-7 in a billion samples.
  let re = Math.cos(phaseRad);
  let im = Math.sin(phaseRad);
  for (let i = 0; i < iq.length; i += 2) {
    multiplySample(iq, i, re, im);
    const nextRe = re * stepRe - im * stepIm;
    im = re * stepIm + im * stepRe;
    re = nextRe;
  }
}

/**
 * Adds the random walk in phase of a free-running oscillator, in place. Its spectrum is a Lorentzian whose full width at
 * half power is `linewidth`, in cycles per sample.
 */
export function addPhaseNoise(iq: Float32Array, linewidth: number, random: Random): void {
  const deviation = Math.sqrt(2 * Math.PI * linewidth);
  for (let i = 0, phase = 0; i < iq.length; i += 2, phase += deviation * random.normal()) {
    multiplySample(iq, i, Math.cos(phase), Math.sin(phase));
  }
}
