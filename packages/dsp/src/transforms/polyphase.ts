/** A filter, sampled at `phases` fractions of an input sample. */
export interface FilterBank {
  readonly phases: number;
  /** It reaches this many input samples to either side. */
  readonly reach: number;
  /** Zeros on each side of each row, so that neighbouring outputs can run over the same inputs. */
  readonly margin: number;
  readonly rowLength: number;
  readonly taps: Float64Array;
}

/** Outputs computed in one pass over their inputs. Eight separate sums keep the processor's adders busy. */
const GROUP = 4;

/**
 * `response(t)` weighs the input that lies t samples after an output's position, for t in [−reach, reach]. Outputs may
 * be at most `maxStep` input samples apart.
 */
export function createFilterBank(
  response: (t: number) => number,
  phases: number,
  reach: number,
  maxStep: number,
): FilterBank {
  const margin = Math.floor((GROUP - 1) * maxStep) + 2;
  const rowLength = 2 * (margin + reach) + 1;
  const taps = new Float64Array(phases * rowLength);
  for (let phase = 0; phase < phases; phase++) {
    for (let k = phase === 0 ? -reach : 1 - reach; k <= reach; k++) {
      taps[phase * rowLength + margin + reach + k] = response(k - phase / phases);
    }
  }
  return { phases, reach, margin, rowLength, taps };
}

/** The filtered signal at positions start, start + step, ..., in input samples. The input is zero past its ends. */
export function filterAt(
  iq: Float32Array,
  bank: FilterBank,
  start: number,
  step: number,
  samples: number,
): Float32Array {
  const { phases, reach, margin, rowLength, taps } = bank;
  const lastInput = iq.length / 2 - 1;
  const out = new Float32Array(2 * samples);
  // Positions are rounded to ticks, `phases` to an input sample.
  const tickOf = (n: number) => Math.floor((start + n * step) * phases + 0.5);
  const wholeOf = (tick: number) => Math.floor(tick / phases);
  /** Where in `taps` the weight of `input` is, for the output at `tick`. */
  const tapOf = (tick: number, input: number) => {
    const whole = wholeOf(tick);
    return ((tick - whole * phases) * rowLength + margin + reach + input - whole) | 0;
  };

  for (let n = 0; n < samples; n += GROUP) {
    const firstTick = tickOf(n);
    const lastTick = tickOf(n + 3);
    const from = Math.max(0, wholeOf(firstTick) - reach) | 0;
    const count = (Math.min(lastInput, wholeOf(lastTick) + reach) + 1 - from) | 0;
    const tap0 = tapOf(firstTick, from);
    const tap1 = tapOf(tickOf(n + 1), from);
    const tap2 = tapOf(tickOf(n + 2), from);
    const tap3 = tapOf(lastTick, from);
    let re0 = 0, im0 = 0, re1 = 0, im1 = 0, re2 = 0, im2 = 0, re3 = 0, im3 = 0; // prettier-ignore
    for (let k = 0, i = 2 * from; k < count; k++, i = (i + 2) | 0) {
      const re = iq[i];
      const im = iq[(i + 1) | 0];
      const weight0 = taps[(tap0 + k) | 0];
      const weight1 = taps[(tap1 + k) | 0];
      const weight2 = taps[(tap2 + k) | 0];
      const weight3 = taps[(tap3 + k) | 0];
      re0 += weight0 * re;
      im0 += weight0 * im;
      re1 += weight1 * re;
      im1 += weight1 * im;
      re2 += weight2 * re;
      im2 += weight2 * im;
      re3 += weight3 * re;
      im3 += weight3 * im;
    }
    // A typed array ignores writes past its end, so the last group may be partial.
    const at = 2 * n;
    out[at] = re0;
    out[at + 1] = im0;
    out[at + 2] = re1;
    out[at + 3] = im1;
    out[at + 4] = re2;
    out[at + 5] = im2;
    out[at + 6] = re3;
    out[at + 7] = im3;
  }
  return out;
}
