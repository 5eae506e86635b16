import { InputError, matrixFromRows, type Matrix } from '@radioprint/core';
import { sizeOf } from '@radioprint/engine';

const LARGEST_FLOAT32 = 3.4028234663852886e38;
const SMALLEST_NORMAL_FLOAT32 = 2 ** -126;

/** Fills `target` from arrays nested exactly as `shape`. False if they are not. */
function fillNested(target: Float32Array, at: number, value: unknown, shape: readonly number[], axis: number): boolean {
  if (!Array.isArray(value) || value.length !== shape[axis]) return false;
  const isLast = axis === shape.length - 1;
  for (let i = 0, first = at * value.length; i < value.length; i++) {
    const item: unknown = value[i];
    if (!isLast) {
      if (!fillNested(target, first + i, item, shape, axis + 1)) return false;
    } else if (typeof item === 'number') target[first + i] = item;
    else return false;
  }
  return true;
}

function fillFromBase64({ buffer, byteOffset, byteLength }: Float32Array, text: string): boolean {
  try {
    const { read, written } = new Uint8Array(buffer, byteOffset, byteLength).setFromBase64(text);
    return read === text.length && written === byteLength;
  } catch {
    return false;
  }
}

function problemWith(burst: unknown, target: Float32Array, shape: readonly number[]): string | undefined {
  const isRead =
    typeof burst === 'string'
      ? fillFromBase64(target, burst)
      : fillNested(target, 0, burst, shape, 0) || fillNested(target, 0, burst, [target.length], 0);
  if (!isRead) {
    return (
      `is not a burst of this model. Send numbers nested as ${shape.join('×')}, or ${target.length} in one array, ` +
      'or base64 of as many little-endian float32. A NaN becomes null in JSON, and is refused'
    );
  }
  let energy = 0;
  for (let i = 0; i < target.length; i++) energy += target[i] * target[i];
  if (energy === 0) return 'is all zeros';
  // To a network that gets it unnormalised, it is all zeros.
  if (energy < SMALLEST_NORMAL_FLOAT32) return 'is so faint that its power underflows float32';
  return energy < LARGEST_FLOAT32 ? undefined : 'holds a NaN, an infinity, or numbers whose power overflows float32';
}

/** Refuses them all if one is unsound. `field` names the i-th in a message. */
export function readSentBursts(bursts: unknown[], shape: readonly number[], field: (i: number) => string): Matrix {
  // Each is checked before there is room for all, so that a small request cannot claim much memory.
  const trial = new Float32Array(sizeOf(shape));
  const rows = bursts.map((burst, i) => {
    const problem = problemWith(burst, trial, shape);
    if (problem) throw new InputError(`${field(i)} ${problem}.`);
    return trial.slice();
  });
  return matrixFromRows(rows);
}
