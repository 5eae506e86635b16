import type { Matrix } from '@radioprint/core';

/** A matrix inside JSON: its little-endian float32 values in base64, a quarter of the size of decimal text. */
export interface PackedMatrix {
  readonly rows: number;
  readonly cols: number;
  readonly base64: string;
}

const BYTES_PER_CALL = 8192;

export function packMatrix({ data, rows, cols }: Matrix): PackedMatrix {
  const bytes = new Uint8Array(data.buffer, data.byteOffset, data.byteLength);
  let text = '';
  for (let at = 0; at < bytes.length; at += BYTES_PER_CALL) {
    text += String.fromCharCode(...bytes.subarray(at, at + BYTES_PER_CALL));
  }
  return { rows, cols, base64: btoa(text) };
}

const unpacked = new WeakMap<PackedMatrix, Float64Array>();

/** Row-major and widened for `dotRows`. It is decoded once, so that scoring one burst at a time stays quick. */
export function valuesOf(matrix: PackedMatrix): Float64Array {
  let values = unpacked.get(matrix);
  if (!values) {
    const text = atob(matrix.base64);
    const bytes = new Uint8Array(text.length);
    for (let i = 0; i < bytes.length; i++) bytes[i] = text.charCodeAt(i);
    unpacked.set(matrix, (values = new Float64Array(new Float32Array(bytes.buffer))));
  }
  return values;
}
