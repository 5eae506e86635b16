import { searchBySegments, type Segment, type StreamSearch } from '../capture/segments.js';
import { ZERO } from '../iq.js';
import { demodulate, findPreamble, measureSpread, refineStart, withoutSpread, type PulseSpread } from './demodulate.js';
import { CELLS_PER_CHIP, estimateFloor, estimateOffset, measureChips } from './envelope.js';
import { createFrameCheck, FRAME_BYTES } from './frame-check.js';
import { checkModeSRate, CHIP_RATE, downlinkFormat, LONG_BITS, PREAMBLE_CHIPS } from './frame.js';

export interface ModeSMessage {
  /** The sample nearest the start of the preamble, counted from the start of the stream. */
  readonly sample: number;
  /** The downlink format. ADS-B is 17. */
  readonly df: number;
  /** The aircraft's address, as six lower-case hex digits. */
  readonly icao: string;
  /** The whole frame, parity included. */
  readonly hex: string;
}

/** 4 ms: the levels of one segment stay in the processor's cache. */
const SEGMENT_CELLS = 16_384;
/** Room to look either side of a frame for its exact start. */
const MARGIN_CELLS = 4;
const FRAME_CELLS = CELLS_PER_CHIP * (PREAMBLE_CHIPS + 2 * LONG_BITS);

const toHex = (value: number, digits: number) => value.toString(16).padStart(digits, '0');

/** Finds Mode S frames in a 1090 MHz capture. It corrects no errors: a frame that fails its CRC is dropped. */
export function createModeSDecoder({ sampleRate }: { sampleRate: number }): StreamSearch<ModeSMessage> {
  checkModeSRate(sampleRate);
  const samplesPerCell = sampleRate / (CELLS_PER_CHIP * CHIP_RATE);
  const samplesIn = (cells: number) => Math.ceil(cells * samplesPerCell);
  const layout = {
    before: samplesIn(MARGIN_CELLS),
    length: samplesIn(SEGMENT_CELLS),
    after: samplesIn(FRAME_CELLS + 4 * MARGIN_CELLS),
  };
  const levels = new Float64Array(SEGMENT_CELLS + FRAME_CELLS + 3 * MARGIN_CELLS);
  const firstByte = new Uint8Array(1);
  const frames = FRAME_BYTES.map((bytes) => (bytes ? new Uint8Array(bytes) : undefined));
  const checkFrame = createFrameCheck();
  let offset = ZERO;
  /** The sample at which the last message ends. */
  let busyUntil = -Infinity;

  /** `origin` is the sample at which cell 0 starts. */
  function read(cell: number, spread: PulseSpread, origin: number): ModeSMessage | undefined {
    demodulate(levels, cell, spread, firstByte);
    const frame = frames[downlinkFormat(firstByte)];
    if (!frame) return undefined;
    demodulate(levels, cell, spread, frame);
    if (frames[downlinkFormat(frame)] !== frame) return undefined;
    const address = checkFrame(frame, (origin + cell * samplesPerCell) / sampleRate);
    if (address === undefined) return undefined;

    const sample = Math.max(0, Math.round(origin + refineStart(levels, cell, frame) * samplesPerCell));
    busyUntil = sample + (CELLS_PER_CHIP * (PREAMBLE_CHIPS + 16 * frame.length) - MARGIN_CELLS) * samplesPerCell;
    const hex = frame.reduce((text, byte) => text + toHex(byte, 2), '');
    return { sample, df: downlinkFormat(frame), icao: toHex(address, 6), hex };
  }

  function search({ iq, start, length }: Segment, found: ModeSMessage[]): void {
    // A few samples may be nothing but pulses, and then the last estimate is the better one.
    if (length >= 4 * layout.after) offset = estimateOffset(iq.subarray(0, 2 * length));
    measureChips(iq, samplesPerCell, offset, levels);
    const floor = estimateFloor(levels);
    const origin = start - layout.before;
    const end = Math.ceil(length / samplesPerCell) + MARGIN_CELLS;
    for (let cell = MARGIN_CELLS - 1; ; cell++) {
      const free = Math.min(end, Math.max(cell, Math.ceil((busyUntil - origin) / samplesPerCell)));
      cell = findPreamble(levels, floor, free | 0, end);
      if (cell === end) return;
      const spread = measureSpread(levels, cell);
      const message = read(cell, spread, origin) ?? read(cell, withoutSpread(spread), origin);
      if (message) found.push(message);
    }
  }

  return searchBySegments(layout, search);
}
