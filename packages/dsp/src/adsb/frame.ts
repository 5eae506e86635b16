import { InputError } from '@radioprint/core';

// The Mode S downlink frame (ICAO Annex 10, volume IV). Time is counted in chips of 0.5 µs: a bit is two chips, and a
// pulse in the first means 1.

export const CHIP_RATE = 2e6;
export const PREAMBLE_CHIPS = 16;
export const PREAMBLE_PULSES = [0, 2, 7, 9] as const;
export const SHORT_BITS = 56;
export const LONG_BITS = 112;

const MAX_SAMPLE_RATE = 1e9;

export function checkModeSRate(sampleRate: number): void {
  if (!(sampleRate >= CHIP_RATE && sampleRate <= MAX_SAMPLE_RATE)) {
    throw new InputError(
      `Mode S needs a sample rate from 2e6 to 1e9, not ${sampleRate}. Give it in samples a second, for example 2.4e6.`,
    );
  }
}

const GENERATOR = 0xfff409;
const CRC_TABLE = Int32Array.from({ length: 256 }, (_, byte) => {
  let remainder = byte << 16;
  for (let bit = 0; bit < 8; bit++) remainder = (remainder << 1) ^ (remainder & 0x800000 ? GENERATOR : 0);
  return remainder & 0xffffff;
});

const read24 = (frame: Uint8Array, at: number) => (frame[at] << 16) | (frame[at + 1] << 8) | frame[at + 2];
const bytesOf24 = (value: number) => [value >> 16, value >> 8, value];

export const downlinkFormat = (frame: Uint8Array): number => frame[0] >> 3;

/** The address field of formats 11, 17 and 18. */
export const announcedAddress = (frame: Uint8Array): number => read24(frame, 1);

/**
 * The frame's CRC XOR its last 24 bits. For an intact frame this is 0 in formats 17 and 18, the interrogator's code in
 * format 11, and the aircraft's address in the others.
 */
export function modeSSyndrome(frame: Uint8Array): number {
  let crc = 0;
  for (let i = 0; i < frame.length - 3; i++) crc = ((crc << 8) & 0xffffff) ^ CRC_TABLE[(crc >> 16) ^ frame[i]];
  return crc ^ read24(frame, frame.length - 3);
}

/** An ADS-B frame (format 17, airborne) with its parity, from a 24-bit address and the 7 bytes of the message. */
export function extendedSquitter(address: number, message: ArrayLike<number>): Uint8Array {
  const frame = new Uint8Array(LONG_BITS / 8);
  frame.set([0x8d, ...bytesOf24(address)]);
  frame.set(message, 4);
  frame.set(bytesOf24(modeSSyndrome(frame)), 11);
  return frame;
}

/** 1 for each chip that holds a pulse, preamble included. */
export function chipsOf(frame: Uint8Array): Uint8Array {
  const chips = new Uint8Array(PREAMBLE_CHIPS + 16 * frame.length);
  for (const chip of PREAMBLE_PULSES) chips[chip] = 1;
  for (let bit = 0; bit < 8 * frame.length; bit++) {
    chips[PREAMBLE_CHIPS + 2 * bit + 1 - ((frame[bit >> 3] >> (7 - (bit & 7))) & 1)] = 1;
  }
  return chips;
}
