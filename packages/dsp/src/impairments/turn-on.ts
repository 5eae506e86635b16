import { multiplySample } from '../iq.js';

export interface TurnOn {
  /** The time constant with which both errors die away, in samples. */
  readonly settlingSamples: number;
  /** The amplitude at the start, over the final one: 0 for a ramp from nothing, and over 1 for a supply that sags. */
  readonly initialGain: number;
  /** How far the carrier is pulled at the start, in cycles per sample. */
  readonly initialFrequency?: number;
}

/** A first-order turn-on transient in amplitude and frequency, in place, starting at the first sample. */
export function applyTurnOn(iq: Float32Array, { settlingSamples, initialGain, initialFrequency = 0 }: TurnOn): void {
  const decay = Math.exp(-1 / settlingSamples);
  const finalPhase = 2 * Math.PI * initialFrequency * settlingSamples;
  for (let i = 0, unsettled = 1; i < iq.length; i += 2, unsettled *= decay) {
    const gain = 1 + (initialGain - 1) * unsettled;
    const phase = finalPhase * (1 - unsettled);
    multiplySample(iq, i, gain * Math.cos(phase), gain * Math.sin(phase));
  }
}
