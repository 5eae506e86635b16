import { InputError } from '@radioprint/core';
import { ADSB_MASKS } from '@radioprint/dsp';
import { z } from 'zod';
import { MAX_BURST_SAMPLES, MAX_BURSTS } from './limits.js';

const text = z.string().min(1).max(1000);
const sampleCount = z.number().int().min(1).max(MAX_BURST_SAMPLES);
const burstCount = z.number().int().min(1).max(MAX_BURSTS);

export const importOptionsSchema = z.strictObject({
  samples: text.optional().describe('the variable that holds the samples; two names, as in I,Q, if I and Q are apart'),
  axes: text
    .optional()
    .describe('what each axis of the samples is, such as burst,iq,sample (also: transmitter, interleaved)'),
  labels: text
    .optional()
    .describe('what names the transmitter: a variable, folder, filename, or a pattern such as {transmitter}_{day}_*'),
  labelsFile: text.optional().describe('a second file that holds the labels, one per burst'),
  datatype: text
    .optional()
    .describe('sample type of a raw capture: cf32, ci16, ci8, cu8 or any complex SigMF datatype'),
  swapIq: z.boolean().optional().describe('the file stores Q before I'),
  channel: z
    .number()
    .int()
    .min(0)
    .max(1023)
    .optional()
    .describe('which channel of a multi-channel SigMF recording, from 0'),
  ignoreAnnotations: z.boolean().optional().describe('read a SigMF recording whole, not one burst per annotation'),
  rate: z
    .number()
    .positive()
    .max(1e11)
    .optional()
    .describe('sample rate in samples per second, where the file states none'),
  offset: z.number().int().min(0).optional().describe('samples to skip at the start of each burst or capture'),
  length: sampleCount.optional().describe('samples to keep of each burst; shorter bursts are left out'),
  window: sampleCount.optional().describe('cut each burst or capture into windows of this many samples'),
  hop: sampleCount.optional().describe('samples from one window to the next (default: the window, so no overlap)'),
  detect: z.boolean().optional().describe('find the bursts in a capture by their energy; needs a length or a window'),
  thresholdDb: z
    .number()
    .min(1)
    .max(200)
    .optional()
    .describe('how far above the noise a detected burst rises (default: 10)'),
  adsb: z.boolean().optional().describe('decode a 1090 MHz capture and label each message by its ICAO address'),
  mask: z.enum(ADSB_MASKS).optional().describe('what to blank in each ADS-B message (default: address)'),
  equalized: z
    .enum(['no', 'yes', 'both'])
    .optional()
    .describe("WiSig's raw signals, equalised ones, or both (default)"),
  minBursts: burstCount.optional().describe('leave out transmitters with fewer bursts than this'),
  maxBursts: burstCount.optional().describe('keep only the first this many bursts of each transmitter'),
});

export type ImportOptions = z.infer<typeof importOptionsSchema>;

export type ReadOptions = ImportOptions & {
  /** For scoring new recordings: where nothing names the transmitter, it is ''. */
  allowUnlabelled?: boolean;
};

export const flagOf = (option: string) => `--${option.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;

/** Keys that are not import options are ignored, so that a study's whole `dataset` can be passed. */
export function checkOptions(options: ReadOptions): void {
  const [issue] = importOptionsSchema.strip().safeParse(options).error?.issues ?? [];
  if (issue) throw new InputError(`${flagOf(String(issue.path[0]))}: ${issue.message}.`);
  const { hop, window, length, detect, thresholdDb, adsb, minBursts = 0, maxBursts = Infinity } = options;
  const conflicts: [unknown, string][] = [
    [hop && !window, '--hop needs --window, the number of samples in each window.'],
    [window && length && window > length, `--window ${window} does not fit in --length ${length}.`],
    [detect && !length && !window, '--detect needs --length or --window, because detected bursts differ in length.'],
    [thresholdDb && !detect, '--threshold-db needs --detect.'],
    [detect && adsb, '--adsb finds the messages itself. Leave out --detect.'],
    [minBursts > maxBursts, `--min-bursts ${minBursts} is more than --max-bursts ${maxBursts}.`],
  ];
  for (const [holds, message] of conflicts) if (holds) throw new InputError(message);
}
