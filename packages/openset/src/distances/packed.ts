import type { Matrix } from '@radioprint/core';

/** A matrix inside JSON: its little-endian float32 values in base64, a quarter of the size of decimal text. */
export interface PackedMatrix {
  readonly rows: number;
  readonly cols: number;
  readonly base64: string;
}

export function packMatrix({ data, rows, cols }: Matrix): PackedMatrix {
  return { rows, cols, base64: new Uint8Array(data.buffer, data.byteOffset, data.byteLength).toBase64() };
}

const unpacked = new WeakMap<PackedMatrix, Float64Array>();

/** Row-major and widened for `dotRows`. It is decoded once, so that scoring one burst at a time stays quick. */
export function valuesOf(matrix: PackedMatrix): Float64Array {
  return unpacked.getOrInsertComputed(
    matrix,
    () => new Float64Array(new Float32Array(Uint8Array.fromBase64(matrix.base64).buffer)),
  );
}
