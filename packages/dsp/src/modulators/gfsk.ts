export interface Gfsk {
  readonly samplesPerSymbol: number;
  /** The Gaussian filter's 3 dB bandwidth times the symbol period. */
  readonly bandwidthTime?: number;
  /** A bit turns the phase by ± π times this. */
  readonly modulationIndex?: number;
}

/** The Gaussian is cut off here, where it is under 1e-5 of its peak. */
const DEVIATIONS = 5;

/** A one-symbol rectangle under a Gaussian filter, with a sum of 1. The rectangle starts at tap `lead`. */
function frequencyPulse(samplesPerSymbol: number, bandwidthTime: number): { taps: Float64Array; lead: number } {
  const deviation = (samplesPerSymbol * Math.sqrt(Math.LN2)) / (2 * Math.PI * bandwidthTime);
  const lead = Math.ceil(DEVIATIONS * deviation);
  const taps = new Float64Array(2 * lead + samplesPerSymbol);
  for (let k = -lead; k <= lead; k++) {
    for (let n = 0; n < samplesPerSymbol; n++) taps[lead + k + n] += Math.exp(-0.5 * (k / deviation) ** 2);
  }
  const sum = taps.reduce((total, tap) => total + tap);
  return { taps: taps.map((tap) => tap / sum), lead };
}

/** Gaussian frequency-shift keying of amplitude 1, with 1 above the carrier. The defaults are Bluetooth LE's. */
export function modulateGfsk(bits: ArrayLike<number>, settings: Gfsk): Float32Array {
  const { samplesPerSymbol, bandwidthTime = 0.5, modulationIndex = 0.5 } = settings;
  const { taps, lead } = frequencyPulse(samplesPerSymbol, bandwidthTime);
  const samples = bits.length * samplesPerSymbol;
  // turns[lead + n] is the change in phase from sample n to the next.
  const turns = new Float64Array(samples + taps.length);
  for (let bit = 0; bit < bits.length; bit++) {
    const turn = (bits[bit] ? Math.PI : -Math.PI) * modulationIndex;
    for (let k = 0; k < taps.length; k++) turns[bit * samplesPerSymbol + k] += turn * taps[k];
  }
  const iq = new Float32Array(2 * samples);
  for (let n = 0, phase = 0; n < samples; phase += turns[lead + n++]) {
    iq[2 * n] = Math.cos(phase);
    iq[2 * n + 1] = Math.sin(phase);
  }
  return iq;
}
