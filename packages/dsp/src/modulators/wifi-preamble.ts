import { InputError } from '@radioprint/core';

// The legacy OFDM preamble of IEEE 802.11a/g: 8 µs of short training symbols, then 8 µs of long ones.
const SUBCARRIER_HZ = 312_500;
const FIELD_SECONDS = 8e-6;
const LONG_GUARD_SECONDS = 1.6e-6;
const MIN_SAMPLE_RATE = 20e6;
const MAX_SAMPLE_RATE = 10e9;

/** The signs of subcarriers −26 to 26. */
const SHORT_SIGNS = '00+000-000+000-000-000+0000000-000-000+000+000+000+00';
const LONG_SIGNS = '++--++-+-++++++--++-+-++++0+--++-+-+-----++--+-+-++++';

/** A field at time `t`, where each subcarrier in use starts at ±e^(j·phaseRad). Its mean power is 1. */
function fieldAt(signs: string, phaseRad: number, t: number): [re: number, im: number] {
  let re = 0;
  let im = 0;
  let used = 0;
  for (let i = 0; i < signs.length; i++) {
    if (signs[i] === '0') continue;
    const angle = 2 * Math.PI * (i - 26) * SUBCARRIER_HZ * t + phaseRad + (signs[i] === '-' ? Math.PI : 0);
    re += Math.cos(angle);
    im += Math.sin(angle);
    used++;
  }
  return [re / Math.sqrt(used), im / Math.sqrt(used)];
}

/** The 16 µs that start every OFDM Wi-Fi packet, at unit mean power, with no window between the fields. */
export function wifiPreamble(sampleRate = MIN_SAMPLE_RATE): Float32Array {
  if (!(sampleRate >= MIN_SAMPLE_RATE && sampleRate <= MAX_SAMPLE_RATE)) {
    throw new InputError(`The Wi-Fi preamble needs from 20e6 to 10e9 samples a second, not ${sampleRate}.`);
  }
  const shortSamples = Math.round(FIELD_SECONDS * sampleRate);
  const samples = Math.round(2 * FIELD_SECONDS * sampleRate);
  const iq = new Float32Array(2 * samples);
  for (let n = 0; n < samples; n++) {
    const t = n / sampleRate;
    const longTime = t - FIELD_SECONDS - LONG_GUARD_SECONDS;
    iq.set(n < shortSamples ? fieldAt(SHORT_SIGNS, Math.PI / 4, t) : fieldAt(LONG_SIGNS, 0, longTime), 2 * n);
  }
  return iq;
}
