import { addCarrierLeakage, applyIqImbalance, type IqImbalance } from '../impairments/quadrature.js';
import { shiftFrequency } from '../impairments/oscillator.js';
import type { Complex } from '../iq.js';
import { applyMultipath } from './multipath.js';

export interface Converter {
  readonly bits: number;
  /** I and Q each clip at ± this. */
  readonly fullScale: number;
}

/** Rounds I and Q to a two's-complement converter's levels, in place, clipping at its ends. */
export function quantize(iq: Float32Array, { bits, fullScale }: Converter): void {
  const levels = 2 ** (bits - 1);
  const step = fullScale / levels;
  for (let i = 0; i < iq.length; i++) {
    iq[i] = step * Math.max(-levels, Math.min(levels - 1, Math.floor(iq[i] / step + 0.5)));
  }
}

/** A direct-conversion receiver. What is left out is ideal. */
export interface Receiver {
  /** How far its oscillator is above the nominal carrier, in cycles per sample. */
  readonly frequencyOffset?: number;
  readonly imbalance?: IqImbalance;
  /** The impulse response of its filters, as I/Q. */
  readonly response?: Float32Array;
  readonly dcOffset?: Complex;
  readonly converter?: Converter;
}

/** Passes a signal through a receiver, in place, from the mixer to the converter. */
export function applyReceiver(iq: Float32Array, receiver: Receiver): void {
  if (receiver.frequencyOffset) shiftFrequency(iq, -receiver.frequencyOffset);
  if (receiver.imbalance) applyIqImbalance(iq, receiver.imbalance);
  if (receiver.response) applyMultipath(iq, receiver.response);
  if (receiver.dcOffset) addCarrierLeakage(iq, receiver.dcOffset);
  if (receiver.converter) quantize(iq, receiver.converter);
}
