import { decodeNumbers, toFloat32, type NumberType } from '../arrays/elements.js';

/**
 * Takes over `raw`. Integers are scaled as the SigMF reference library scales them: unsigned ones less 2^(bits-1), and
 * then all divided by 2^(bits-1).
 */
export function scaleToUnit(raw: Buffer, type: NumberType): Float32Array {
  const half = 2 ** (8 * type.bytes - 1);
  if (type.bytes === 3) return new Float32Array(raw.length / 3).map((_, i) => raw.readIntLE(3 * i, 3) / half);
  const samples = toFloat32(decodeNumbers(raw, type));
  if (type.kind !== 'f') rescale(samples, type.kind === 'u' ? half : 0, 1 / half);
  return samples;
}

/** Unrolled, which nearly halves the time of a raw import's main loop. */
function rescale(x: Float32Array, zero: number, step: number): void {
  const whole = x.length - (x.length % 8);
  for (let i = 0; i < whole; i += 8) {
    x[i] = (x[i] - zero) * step;
    x[i + 1] = (x[i + 1] - zero) * step;
    x[i + 2] = (x[i + 2] - zero) * step;
    x[i + 3] = (x[i + 3] - zero) * step;
    x[i + 4] = (x[i + 4] - zero) * step;
    x[i + 5] = (x[i + 5] - zero) * step;
    x[i + 6] = (x[i + 6] - zero) * step;
    x[i + 7] = (x[i + 7] - zero) * step;
  }
  for (let i = whole; i < x.length; i++) x[i] = (x[i] - zero) * step;
}
