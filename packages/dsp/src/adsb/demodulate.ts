import { CELLS_PER_CHIP } from './envelope.js';
import { chipsOf, LONG_BITS, PREAMBLE_CHIPS, PREAMBLE_PULSES, SHORT_BITS } from './frame.js';

// Everything here reads the chip levels of `measureChips`, at a cell where a preamble may start.

/** The preamble's pulses must average this many times the level of its empty chips. */
const LEAST_CONTRAST = 1.8;
/** Noise often has that contrast, so the pulses and the data must also average this many times the floor. */
const PULSE_OVER_FLOOR = 2.2;
const DATA_OVER_FLOOR = 1.5;
/** With this contrast the floor is ignored: where frames follow one another with no pause, it is not noise. */
const CLEAR_CONTRAST = 5;

// The scan reads these for every cell, so they are spelt out. Cells are chips times two.
const pulseLevel = (levels: Float64Array, cell: number) =>
  0.25 * (levels[cell] + levels[cell + 4] + levels[cell + 14] + levels[cell + 18]);
const emptyLevel = (levels: Float64Array, cell: number) =>
  (1 / 6) *
  (levels[cell + 8] +
    levels[cell + 10] +
    levels[cell + 22] +
    levels[cell + 24] +
    levels[cell + 26] +
    levels[cell + 28]);

/** The chips of the preamble that no pulse borders. */
const EMPTY_CHIPS = [4, 5, 11, 12, 13, 14];

/** Rules out most of what else is on the channel: Mode A/C replies, DME pulses and the middle of other frames. */
function hasFrameShape(levels: Float64Array, cell: number, pulse: number, empty: number, floor: number): boolean {
  const height = pulse - empty;
  for (const chip of PREAMBLE_PULSES) if (levels[cell + CELLS_PER_CHIP * chip] < empty + 0.3 * height) return false;
  for (const chip of EMPTY_CHIPS) if (levels[cell + CELLS_PER_CHIP * chip] > empty + 0.7 * height) return false;
  let sum = 0;
  const first = cell + CELLS_PER_CHIP * PREAMBLE_CHIPS;
  for (let chip = 0; chip < 2 * SHORT_BITS; chip++) sum += levels[first + CELLS_PER_CHIP * chip];
  // Half of the data chips hold a pulse.
  return sum / (2 * SHORT_BITS) > Math.max(DATA_OVER_FLOOR * floor, empty + 0.25 * height);
}

/** The first cell in [from, to) at which a frame may start, or `to`. Only ratios count, so scale does not. */
export function findPreamble(levels: Float64Array, floor: number, from: number, to: number): number {
  for (let cell = from; cell < to; cell++) {
    const pulse = pulseLevel(levels, cell);
    const empty = emptyLevel(levels, cell);
    const isClear = pulse > CLEAR_CONTRAST * empty;
    const standsOut = isClear || (pulse > PULSE_OVER_FLOOR * floor && pulse > LEAST_CONTRAST * empty);
    if (standsOut && hasFrameShape(levels, cell, pulse, empty, isClear ? 0 : floor)) return cell;
  }
  return to;
}

/** A chip's level is `empty`, plus `own` for a pulse in it, plus `trailing` and `leading` for one before and after. */
export interface PulseSpread {
  readonly empty: number;
  readonly own: number;
  readonly trailing: number;
  readonly leading: number;
}

/** From the preamble: chips 3 and 10 follow a pulse, chip 6 leads one, and chips 1 and 8 do both. */
export function measureSpread(levels: Float64Array, cell: number): PulseSpread {
  const empty = emptyLevel(levels, cell);
  const above = (chip: number) => levels[cell + CELLS_PER_CHIP * chip] - empty;
  const after = (above(3) + above(10)) / 2;
  const between = (above(1) + above(8)) / 2;
  const excess = between - after - above(6);
  // Least squares: the excess is shared in inverse proportion to the number of chips behind each of the three levels.
  const trailing = Math.max(0, after + excess / 4);
  const leading = Math.max(0, above(6) + excess / 2);
  return { empty, own: pulseLevel(levels, cell) - empty, trailing, leading };
}

/** With no spread, each bit is simply its stronger chip. That can be right where noise has spoilt the preamble. */
export const withoutSpread = (spread: PulseSpread): PulseSpread => ({ ...spread, trailing: 0, leading: 0 });

/** Bit s of entry n: bit n − 1 on the best path on which bit n is s. */
const survivors = new Uint8Array(LONG_BITS + 1);

/**
 * Fills `frame` with the likeliest bits. Near 2 MS/s a pulse spills so far into its neighbours that the stronger chip is
 * often the wrong one, so this is a two-state Viterbi search. Each step weighs the two chips around a bit boundary.
 */
export function demodulate(levels: Float64Array, cell: number, spread: PulseSpread, frame: Uint8Array): void {
  const { empty, own, trailing, leading } = spread;
  const bits = 8 * frame.length;
  let at = cell + CELLS_PER_CHIP * PREAMBLE_CHIPS;
  const first = levels[at] - empty;
  let cost0 = (first - leading) ** 2;
  let cost1 = (first - own) ** 2;
  for (let bit = 1; bit < bits; bit++) {
    const before = levels[at + CELLS_PER_CHIP] - empty;
    const after = levels[(at += 2 * CELLS_PER_CHIP)] - empty;
    const from0To0 = cost0 + (before - own) ** 2 + (after - trailing - leading) ** 2;
    const from1To0 = cost1 + (before - trailing) ** 2 + (after - leading) ** 2;
    const from0To1 = cost0 + (before - own - leading) ** 2 + (after - own - trailing) ** 2;
    const from1To1 = cost1 + (before - trailing - leading) ** 2 + (after - own) ** 2;
    survivors[bit] = +(from1To0 < from0To0) | (+(from1To1 < from0To1) << 1);
    cost0 = Math.min(from0To0, from1To0);
    cost1 = Math.min(from0To1, from1To1);
  }
  const last = levels[at + CELLS_PER_CHIP] - empty;
  const beyond = levels[at + 2 * CELLS_PER_CHIP] - empty;
  cost0 += (last - own) ** 2 + (beyond - trailing) ** 2;
  cost1 += (last - trailing) ** 2 + beyond ** 2;
  let state = +(cost1 < cost0);
  frame.fill(0);
  for (let bit = bits - 1; bit >= 0; bit--) {
    frame[bit >> 3] |= state << (7 - (bit & 7));
    state = (survivors[bit] >> state) & 1;
  }
}

/** Where a decoded frame starts, to a fraction of a cell: the peak of its correlation, from `cell` − 1 to `cell` + 2. */
export function refineStart(levels: Float64Array, cell: number, frame: Uint8Array): number {
  const chips = chipsOf(frame);
  const scores = [-2, -1, 0, 1, 2, 3].map((shift) => {
    let score = 0;
    for (let chip = 0; chip < chips.length; chip++) score += chips[chip] * levels[cell + shift + CELLS_PER_CHIP * chip];
    return score;
  });
  let best = 1;
  for (let i = 2; i < scores.length - 1; i++) if (scores[i] > scores[best]) best = i;
  const [early, peak, late] = scores.slice(best - 1);
  // The correlation of rectangular pulses is a triangle, not a parabola.
  const fraction = (late - early) / (2 * (peak - Math.min(early, late)));
  return cell + best - 2 + (Math.abs(fraction) <= 1 ? fraction : 0);
}
