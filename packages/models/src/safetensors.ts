// The safetensors format (github.com/huggingface/safetensors): the header's length as a little-endian u64, the header
// as JSON, then the tensors' bytes end to end.
import { InputError, messageOf } from '@radioprint/core';
import { sizeOf } from '@radioprint/engine';
import { z } from 'zod';

const ARRAY_TYPES = { F64: Float64Array, F32: Float32Array, I32: Int32Array };
const DTYPES = ['F64', 'F32', 'I32'] as const;
const METADATA = '__metadata__';
const LENGTH_BYTES = 8;

export interface StoredTensor {
  readonly data: Float32Array | Float64Array | Int32Array;
  readonly shape: readonly number[];
}

export interface Safetensors {
  readonly tensors: Record<string, StoredTensor>;
  readonly metadata: Record<string, string>;
}

const count = z.int().nonnegative();
const entrySchema = z.object({ dtype: z.enum(DTYPES), shape: z.array(count), data_offsets: z.tuple([count, count]) });

const byName = ([a]: [string, unknown], [b]: [string, unknown]) => (a < b ? -1 : 1);

/** The same contents give the same bytes, in whatever order they are listed. */
export function encodeSafetensors(
  tensors: Readonly<Record<string, StoredTensor>>,
  metadata?: Readonly<Record<string, string>>,
): Uint8Array {
  // Widest first, so that every tensor is aligned.
  const sorted = Object.entries(tensors)
    .sort(byName)
    .sort(([, a], [, b]) => b.data.BYTES_PER_ELEMENT - a.data.BYTES_PER_ELEMENT);
  let size = 0;
  const entries = sorted.map(([name, { data, shape }]): [string, unknown] => {
    const dtype = DTYPES.find((dtype) => ARRAY_TYPES[dtype].name === data[Symbol.toStringTag]);
    if (name === METADATA) throw new InputError(`A tensor cannot be called ${METADATA}. Rename it.`);
    if (!dtype) throw new InputError(`The tensor "${name}" must be a Float32Array, Float64Array or Int32Array.`);
    if (data.length !== sizeOf(shape))
      throw new InputError(`The tensor "${name}" has ${data.length} values, but its shape is [${shape.join(', ')}].`);
    return [name, { dtype, shape, data_offsets: [size, (size += data.byteLength)] }];
  });
  if (metadata) entries.unshift([METADATA, Object.fromEntries(Object.entries(metadata).sort(byName))]);

  const header = new TextEncoder().encode(JSON.stringify(Object.fromEntries(entries)));
  let offset = LENGTH_BYTES + Math.ceil(header.length / 8) * 8;
  const bytes = new Uint8Array(offset + size).fill(' '.charCodeAt(0), LENGTH_BYTES, offset);
  new DataView(bytes.buffer).setBigUint64(0, BigInt(offset - LENGTH_BYTES), true);
  bytes.set(header, LENGTH_BYTES);
  for (const [, { data }] of sorted) {
    bytes.set(new Uint8Array(data.buffer, data.byteOffset, data.byteLength), offset);
    offset += data.byteLength;
  }
  return bytes;
}

function refuse(reason: string): never {
  throw new InputError(`This is not a safetensors file that can be read: ${reason}.`);
}

function parsed<Result>(schema: z.ZodType<Result>, value: unknown, what: string): Result {
  const { data, error } = schema.safeParse(value);
  return error ? refuse(`${what} is not valid (${error.issues[0].path.join('.')}: ${error.issues[0].message})`) : data;
}

function readHeader(bytes: Uint8Array): Record<string, unknown> {
  let header: unknown;
  try {
    header = JSON.parse(new TextDecoder().decode(bytes));
  } catch (error) {
    refuse(`its header is not JSON (${messageOf(error)})`);
  }
  return parsed(z.record(z.string(), z.unknown()), header, 'its header');
}

/** The tensors are copies, and do not share memory with `bytes`. */
export function decodeSafetensors(bytes: Uint8Array): Safetensors {
  if (bytes.length < LENGTH_BYTES) refuse(`it has only ${bytes.length} bytes`);
  const start = LENGTH_BYTES + Number(new DataView(bytes.buffer, bytes.byteOffset).getBigUint64(0, true));
  if (start > bytes.length) refuse('it ends before its header does');
  const { [METADATA]: metadata = {}, ...entries } = readHeader(bytes.subarray(LENGTH_BYTES, start));

  let unclaimed = bytes.length - start;
  const tensors = Object.entries(entries).map(([name, entry]): [string, StoredTensor] => {
    const {
      dtype,
      shape,
      data_offsets: [begin, end],
    } = parsed(entrySchema, entry, `the tensor "${name}"`);
    if (end - begin !== sizeOf(shape) * ARRAY_TYPES[dtype].BYTES_PER_ELEMENT)
      refuse(`the tensor "${name}" does not have the size of its shape`);
    unclaimed -= end - begin;
    if (start + end > bytes.length || unclaimed < 0) refuse(`it ends before the tensor "${name}" does`);
    const data = new ARRAY_TYPES[dtype](sizeOf(shape));
    new Uint8Array(data.buffer).set(bytes.subarray(start + begin, start + end));
    return [name, { data, shape }];
  });
  return {
    tensors: Object.fromEntries(tensors),
    metadata: parsed(z.record(z.string(), z.string()), metadata, 'its metadata'),
  };
}
