import { InputError } from '@radioprint/core';
import { countSamples } from '../iq.js';
import { createFilterBank, filterAt } from '../transforms/polyphase.js';

export interface Pulse {
  readonly samplesPerSymbol: number;
  /** In symbols, and even. */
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
  const isWhole = (value: number) => Number.isInteger(value) && value >= 1 && value <= 4096;
  if (!(isWhole(samplesPerSymbol) && isWhole(span / 2) && rollOff >= 0 && rollOff <= 1)) {
    throw new InputError(
      'A root-raised cosine needs a whole number of samples per symbol, an even span and a roll-off from 0 to 1, ' +
        `not ${samplesPerSymbol}, ${span} and ${rollOff}.`,
    );
  }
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
  const response = (t: number) => taps[Math.round((span / 2 - t) * samplesPerSymbol)];
  const bank = createFilterBank(response, samplesPerSymbol, span / 2, 1 / samplesPerSymbol);
  return filterAt(symbols, bank, span / 2, 1 / samplesPerSymbol, periods * samplesPerSymbol);
}
