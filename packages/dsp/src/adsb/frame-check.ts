import { announcedAddress, downlinkFormat, LONG_BITS, modeSSyndrome, SHORT_BITS } from './frame.js';

const ALL_CALL_REPLY = 11;
const ADSB = 17;
/** ADS-B from equipment that is not a transponder, and so never sends the other formats. */
const NON_TRANSPONDER_ADSB = 18;
/** These have no address field: the address is XORed onto the parity. */
const ADDRESS_PARITY_FORMATS = [0, 4, 5, 16, 20, 21];
const FORMATS = [ALL_CALL_REPLY, ADSB, NON_TRANSPONDER_ADSB, ...ADDRESS_PARITY_FORMATS];

/** Interrogator codes end here: a 3-bit label up to 4, then 4 bits. */
const INTERROGATOR_CODES = 80;
const MEMORY_SECONDS = 60;

/** The length of each downlink format's frames, or undefined for one that is not decoded. */
export const FRAME_BYTES = Array.from({ length: 32 }, (_, format) =>
  FORMATS.includes(format) ? (format < 16 ? SHORT_BITS : LONG_BITS) / 8 : undefined,
);

/**
 * Makes a check that returns the address of an intact frame in one of those formats, or undefined. Where something is XORed onto the parity,
 * bit errors only change that something, so it is believed only if it has been heard in the last minute too.
 */
export function createFrameCheck(): (frame: Uint8Array, seconds: number) => number | undefined {
  /** Keyed by address + 2^24 × interrogator code. */
  const lastHeard = new Map<number, number>();

  return (frame, seconds) => {
    const wasHeard = (key: number) => seconds - (lastHeard.get(key) ?? -Infinity) <= MEMORY_SECONDS;
    const format = downlinkFormat(frame);
    const syndrome = modeSSyndrome(frame);
    if (ADDRESS_PARITY_FORMATS.includes(format)) return wasHeard(syndrome) ? syndrome : undefined;

    const address = announcedAddress(frame);
    if (syndrome === 0) {
      if (format !== NON_TRANSPONDER_ADSB) lastHeard.set(address, seconds);
      return address;
    }
    if (format !== ALL_CALL_REPLY || syndrome >= INTERROGATOR_CODES || !wasHeard(address)) return undefined;
    const key = address + 2 ** 24 * syndrome;
    // A frame is read several times over, and must not vouch for itself.
    const isRepeat = wasHeard(key) && seconds - (lastHeard.get(key) ?? 0) > SHORT_BITS * 1e-6;
    lastHeard.set(key, seconds);
    return isRepeat ? address : undefined;
  };
}
