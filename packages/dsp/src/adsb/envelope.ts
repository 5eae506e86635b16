import { quantile } from '../quantile.js';
import type { Complex } from '../iq.js';

/** The envelope is measured this many times a chip, whatever the sample rate. */
export const CELLS_PER_CHIP = 2;

const OFFSET_PROBES = 127;
const FLOOR_PROBES = 128;
const PROBE_CHIPS = 16;

/** The receiver's DC offset. It is a median, which pulses hardly move. */
export function estimateOffset(iq: Float32Array): Complex {
  const stride = 2 * Math.floor(iq.length / (2 * OFFSET_PROBES));
  const median = (part: number) => quantile(OFFSET_PROBES, (i) => iq[i * stride + part], 0.5);
  return { re: median(0), im: median(1) };
}

/** The mean chip level in the quietest tenth of the time, which is about 0.85 of that of the noise. */
export function estimateFloor(levels: Float64Array): number {
  const stride = Math.floor(levels.length / FLOOR_PROBES);
  const probe = (index: number) => {
    let sum = 0;
    for (let chip = 0; chip < PROBE_CHIPS; chip++) sum += levels[index * stride + CELLS_PER_CHIP * chip];
    return sum / PROBE_CHIPS;
  };
  return quantile(FLOOR_PROBES, probe, 0.1);
}

/**
 * Sets levels[c] to the amplitude of a chip that starts at cell c, where sample n covers the time from n to n + 1.
 * I/Q is summed within a cell, which averages noise away at high rates. Magnitudes are summed across cells, because a
 * carrier that is 1 MHz off turns half a circle in a chip.
 */
export function measureChips(iq: Float32Array, samplesPerCell: number, offset: Complex, levels: Float64Array): void {
  // No float is carried from one cell to the next: V8 sometimes keeps such a value on the heap, at half the speed.
  for (let cell = 0; cell <= levels.length; cell++) {
    const start = cell * samplesPerCell;
    const end = start + samplesPerCell;
    const first = start | 0;
    const last = end | 0;
    // The whole samples from `first` to before `last`, corrected by the parts that the cell's ends cut off.
    let re = (end - last) * iq[2 * last] - (start - first) * iq[2 * first] - samplesPerCell * offset.re;
    let im = (end - last) * iq[2 * last + 1] - (start - first) * iq[2 * first + 1] - samplesPerCell * offset.im;
    for (let i = 2 * first; i < 2 * last; i += 2) {
      re += iq[i];
      im += iq[i + 1];
    }
    const magnitude = Math.sqrt(re * re + im * im);
    if (cell > 0) levels[cell - 1] += magnitude;
    if (cell < levels.length) levels[cell] = magnitude;
  }
}
