import type { Matrix } from '@radioprint/core';

/** A matrix inside JSON: its little-endian float32 values in base64, a quarter of the size of decimal text. */
export interface PackedMatrix {
  readonly rows: number;
  readonly cols: number;
  readonly base64: string;
}

const BYTES_PER_CALL = 8192;

export function toBase64(bytes: Uint8Array): string {
  let text = '';
  for (let at = 0; at < bytes.length; at += BYTES_PER_CALL) {
    text += String.fromCharCode(...bytes.subarray(at, at + BYTES_PER_CALL));
  }
  return btoa(text);
}

export function fromBase64(base64: string): Uint8Array {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = text.charCodeAt(i);
  return bytes;
}

export function packMatrix({ data, rows, cols }: Matrix): PackedMatrix {
  return { rows, cols, base64: toBase64(new Uint8Array(data.buffer, data.byteOffset, data.byteLength)) };
}

const unpacked = new WeakMap<PackedMatrix, Float64Array>();

/** Row-major and widened for `dotRows`. It is decoded once, so that scoring one burst at a time stays quick. */
export function valuesOf(matrix: PackedMatrix): Float64Array {
  let values = unpacked.get(matrix);
  if (!values) unpacked.set(matrix, (values = new Float64Array(new Float32Array(fromBase64(matrix.base64).buffer))));
  return values;
}
