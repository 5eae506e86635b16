import type { Complex } from '../iq.js';

export interface IqImbalance {
  /** Amplitude of the I branch over that of the Q branch. */
  readonly gain: number;
  /** How far the Q branch's carrier is past 90°. */
  readonly phaseRad: number;
}

/** y = gain·I + j·e^(j·phaseRad)·Q, in place. This mirrors a little of each frequency to its negative. */
export function applyIqImbalance(iq: Float32Array, { gain, phaseRad }: IqImbalance): void {
  const cos = Math.cos(phaseRad);
  const sin = Math.sin(phaseRad);
  for (let i = 0; i < iq.length; i += 2) {
    iq[i] = gain * iq[i] - sin * iq[i + 1];
    iq[i + 1] *= cos;
  }
}

/** Adds a constant in place: a transmitter's carrier leakage, or a receiver's DC offset. */
export function addCarrierLeakage(iq: Float32Array, { re, im }: Complex): void {
  for (let i = 0; i < iq.length; i += 2) {
    iq[i] += re;
    iq[i + 1] += im;
  }
}
