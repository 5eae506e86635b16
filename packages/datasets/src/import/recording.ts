import type { Span } from '../captures/capture.js';
import type { ImportOptions } from '../options.js';

/** One value for every burst of a stack, or a value for each. */
export type Labels = string | readonly string[];

/** Bursts of one length that can be read in any order: an array, an annotation, or a whole capture. */
export interface Stack {
  readonly bursts: number;
  /** Samples in each burst. */
  readonly length: number;
  /** Values per sample: I and Q, or the three planes of an ADS-B tensor. */
  readonly planes: 2 | 3;
  /** The file does not say that this is a burst. It may be a capture that holds many. */
  readonly continuous?: boolean;
  readonly transmitters?: Labels;
  readonly columns: ReadonlyMap<string, Labels>;
  /** Stacks of one recording with the same group share samples or packets. */
  readonly group?: string;
  /** Reading is efficient in multiples of this many bursts. */
  readonly grain?: number;
  /** [bursts, samples, planes]. The caller owns the result. */
  read(bursts: Span, samples: Span): Promise<Float32Array>;
}

/** A file, or one member of an archive, seen as bursts. */
export interface Recording {
  readonly member?: string;
  readonly stacks: readonly Stack[];
  readonly sampleRate?: number;
  /** How it was read, for the user. */
  readonly notes: readonly string[];
  /** The format-specific options that apply to it. */
  readonly accepts: readonly (keyof ImportOptions)[];
  /** What in the file could name its transmitters, when nothing clearly does. */
  readonly labelCandidates?: readonly string[];
  /** Set when only other files can tell whether bursts are rows or columns: what to say if they do not. */
  readonly undecidedAxes?: string;
  /** Each burst is a whole Mode S message, from the start of its preamble. */
  readonly modeS?: boolean;
  /** The window to cut when the user gives no length. */
  readonly window?: number;
  readonly verify?: () => void;
}

/** What a reader needs to know about the rest of the import. */
export interface ReadContext extends ImportOptions {
  /** The variable or field that the user named as the labels. */
  readonly labelVariable?: string;
  /** A manifest or the file's path names the transmitter, so the file's own labels are not wanted. */
  readonly labelledOutside: boolean;
  /** There is no other file, so neither its folder nor its name can be the label. */
  readonly onlyFile: boolean;
  /** Read a matrix that could be either as a burst per column. */
  readonly burstsInColumns?: boolean;
}

export const labelAt = (labels: Labels, burst: number) => (typeof labels === 'string' ? labels : labels[burst]);

export const countBursts = (stacks: readonly Pick<Stack, 'bursts'>[]) =>
  stacks.reduce((total, { bursts }) => total + bursts, 0);

/** One burst that is a stretch of the only burst of `capture`. */
export function excerpt(capture: Stack, { start, length }: Span): Stack {
  const read: Stack['read'] = (bursts, samples) =>
    capture.read(bursts, { start: start + samples.start, length: samples.length });
  return { ...capture, length, continuous: false, read };
}

export function swapPairs(samples: Float32Array): Float32Array {
  for (let i = 0; i < samples.length; i += 2) {
    const first = samples[i];
    samples[i] = samples[i + 1];
    samples[i + 1] = first;
  }
  return samples;
}
