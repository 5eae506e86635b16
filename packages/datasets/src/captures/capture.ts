import type { SampleStream } from './stream.js';

/** A stretch of a capture, in frames. */
export interface Span {
  readonly start: number;
  readonly length: number;
}

export interface Annotation extends Span {
  /** A field of the annotation, or else of the capture that it lies in. */
  field(key: string): string | undefined;
}

/** What a raw, WAV or SigMF file holds. */
export interface Capture {
  /** Its name inside an archive of several. */
  readonly member?: string;
  readonly stream: SampleStream;
  readonly sampleRate?: number;
  /** How it was read, for the user. */
  readonly description: string;
  /** Stretches recorded without a break, where the file lists any. */
  readonly segments?: readonly Annotation[];
  readonly annotations?: readonly Annotation[];
  /** What a standard set's naming and conventions supply. */
  readonly preset?: { transmitter?: string; columns: Record<string, string>; window: number };
  /** Throws unless the samples match the file's checksum. */
  readonly verify?: () => void;
}

/** Radios report the rate that their clock really gives, such as 1999999.98. */
export const isSameRate = (a: number, b: number) => Math.abs(a - b) <= 1e-4 * a;
