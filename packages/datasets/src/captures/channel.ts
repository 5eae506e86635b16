import { InputError } from '@radioprint/core';
import type { Capture } from './capture.js';

/** Reads the I/Q of one channel, as [count, 2]. */
export function selectChannel(
  { stream, description }: Capture,
  channel?: number,
): (start: number, count: number) => Float32Array {
  const { channels, complex } = stream;
  if (!complex) {
    const advice =
      channels === 2
        ? 'If its two channels are I and Q, give the complex --datatype (ci16 for ri16).'
        : 'Record complex samples.';
    throw new InputError(
      `It holds no I/Q: it is ${description}, with ${channels} real-valued ${channels === 1 ? 'channel' : 'channels'}. ${advice}`,
    );
  }
  if (channel === undefined ? channels > 1 : channel >= channels) {
    throw new InputError(`Its channels are numbered 0 to ${channels - 1}. Choose one with --channel.`);
  }
  if (channels === 1) return (start, count) => stream.read(start, count);
  const framesPerRead = Math.ceil(2 ** 17 / channels);
  return (start, count) => {
    const samples = new Float32Array(2 * count);
    for (let done = 0; done < count; done += framesPerRead) {
      const frames = stream.read(start + done, Math.min(framesPerRead, count - done));
      for (let from = 2 * (channel ?? 0), to = 2 * done; from < frames.length; from += 2 * channels, to += 2) {
        samples[to] = frames[from];
        samples[to + 1] = frames[from + 1];
      }
    }
    return samples;
  };
}
