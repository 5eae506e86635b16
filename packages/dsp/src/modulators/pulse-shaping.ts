import { countSamples } from '../iq.js';

export interface Pulse {
  readonly samplesPerSymbol: number;
  /** In symbols. */
  readonly span: number;
  /** span × samplesPerSymbol + 1 values. */
  readonly taps: Float64Array;
}

/** The pulse at `t` symbol periods from its centre, with the limits at the formula's removable singularities. */
function rootRaisedCosineAt(t: number, rollOff: number): number {
  const { PI, sin, cos } = Math;
  if (t === 0) return 1 - rollOff + (4 * rollOff) / PI;
  const pole = 1 - (4 * rollOff * t) ** 2;
  if (Math.abs(pole) < 1e-9) {
    const angle = PI / (4 * rollOff);
    return (rollOff / Math.SQRT2) * ((1 + 2 / PI) * sin(angle) + (1 - 2 / PI) * cos(angle));
  }
  return (sin(PI * t * (1 - rollOff)) + 4 * rollOff * t * cos(PI * t * (1 + rollOff))) / (PI * t * pole);
}

/** Scaled so that unit-power symbols give a signal of unit mean power. */
export function rootRaisedCosine(samplesPerSymbol: number, { rollOff = 0.35, span = 8 } = {}): Pulse {
  const taps = Float64Array.from({ length: span * samplesPerSymbol + 1 }, (_, n) =>
    rootRaisedCosineAt(n / samplesPerSymbol - span / 2, rollOff),
  );
  const gain = Math.sqrt(samplesPerSymbol / taps.reduce((energy, tap) => energy + tap * tap, 0));
  return { samplesPerSymbol, span, taps: taps.map((tap) => tap * gain) };
}

/**
 * Turns symbols into a waveform, without the filter's start and end transients. So `span` symbols are used up: the
 * result has (symbols − span) × samplesPerSymbol samples, and symbol span/2 peaks at the first of them.
 */
export function shapePulses(symbols: Float32Array, { samplesPerSymbol, span, taps }: Pulse): Float32Array {
  const periods = Math.max(0, countSamples(symbols.length) - span);
  const iq = new Float32Array(2 * periods * samplesPerSymbol);
  for (let period = 0, out = 0; period < periods; period++) {
    for (let phase = 0; phase < samplesPerSymbol; phase++, out += 2) {
      let re = 0;
      let im = 0;
      for (let tap = phase, i = 2 * (period + span); tap < taps.length; tap += samplesPerSymbol, i -= 2) {
        re += taps[tap] * symbols[i];
        im += taps[tap] * symbols[i + 1];
      }
      iq[out] = re;
      iq[out + 1] = im;
    }
  }
  return iq;
}
