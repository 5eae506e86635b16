// Just enough of WebAssembly's binary format (webassembly.github.io/spec/core/binary) to write the kernels as
// expressions. JavaScript has no vector instructions of its own, and this way the package ships no binary.

import { times } from '../arrays.js';

/** Bytes, nested as the expressions were. */
export type Code = number | readonly Code[];
/** As an expression, it gives its value. */
export type Local = readonly [get: 0x20, index: number];

export const I32 = 0x7f;
const V128 = 0x7b;
export const VECTOR_BYTES = 16;

const flatten = (code: Code): number[] => (typeof code === 'number' ? [code] : code.flatMap(flatten));
/** LEB128 of a number that is not negative. A signed one keeps the last byte's top bit for its sign. */
const leb = (value: number, isSigned = false): Code =>
  value < (isSigned ? 64 : 128) ? value : [(value & 127) | 128, leb(value >>> 7, isSigned)];
const list = (items: readonly Code[]): Code => [leb(items.length), items];
const sized = (code: Code): Code => list(flatten(code));
const text = (name: string): Code => list([...new TextEncoder().encode(name)]);

export const set = (local: Local, value: Code): Code => [value, 0x21, local[1]];
export const plus = (a: Code, b: Code): Code => [a, b, 0x6a];
export const advance = (local: Local, bytes: number): Code => set(local, plus(local, [0x41, leb(bytes, true)]));
export const returnIf = (condition: Code, value: Code): Code => [condition, 0x04, 0x40, value, 0x0f, 0x0b];
/** Runs `body` at least once, and again while `at` is below `end`. */
export const until = (at: Local, end: Local, body: Code): Code => [0x03, 0x40, body, at, end, 0x49, 0x0d, 0, 0x0b];

const vector = (opcode: number): Code => [0xfd, leb(opcode)];
const binary = (opcode: number) => (a: Code, b: Code) => [a, b, vector(opcode)] as Code;
const reading =
  (opcode: number) =>
  (address: Code, offset = 0): Code => [address, vector(opcode), 0, leb(offset)];

export const load = reading(0x00);
export const store = (address: Code, offset: number, value: Code): Code => [
  address,
  value,
  vector(0x0b),
  0,
  leb(offset),
];
export const anyTrue = (mask: Code): Code => [mask, vector(0x53)];

/** `spread` loads one value into every lane. */
export const f32x4 = {
  bytes: 4,
  spread: reading(0x09),
  add: binary(0xe4),
  sub: binary(0xe5),
  mul: binary(0xe6),
  /** The first, unless the second is less. */
  least: binary(0xea),
  /** True also for a NaN. */
  isNotAbove: (a: Code, b: Code): Code => [a, b, vector(0x44), vector(0x4d)],
  /** Stores the sum of the lanes. */
  storeSum: (address: Code, local: Local): Code => [
    address,
    times(4, (lane) => [local, vector(0x1f), lane]),
    [0x92, 0x92, 0x92],
    [0x38, 0, 0],
  ],
};

export const f64x2 = {
  bytes: 8,
  spread: reading(0x0a),
  add: binary(0xf0),
  sub: binary(0xf1),
  mul: binary(0xf2),
  /** That lane of `a`, and then that lane of `b`. */
  zip: (lane: number, a: Code, b: Code): Code => [
    [a, b, vector(0x0d)],
    [0, VECTOR_BYTES].map((start) => times(8, (byte) => start + 8 * lane + byte)),
  ],
};

interface Kernel {
  readonly type: Code;
  readonly code: Code;
}

/** `write` gets the parameters, which are integers, a way to make vector locals, which start at zero, and a spare integer. */
export function kernel(
  parameters: number,
  write: (parameters: Local[], vectors: (count: number) => Local[], spare: Local) => Code,
  result?: number,
): Kernel {
  let used = 0;
  const locals = (count: number) => times(count, (): Local => [0x20, used++]);
  const body = write(locals(parameters), locals, locals(1)[0]);
  return {
    type: [0x60, list(times(parameters, () => I32)), list(result ? [result] : [])],
    code: sized([
      list([
        [1, I32],
        [used - parameters - 1, V128],
      ]),
      body,
      0x0b,
    ]),
  };
}

/** A module that exports the kernels, and imports its memory as `host.memory`. */
export function assemble(kernels: Readonly<Record<string, Kernel>>): Uint8Array<ArrayBuffer> {
  const section = (id: number, items: Code[]) => [id, sized(list(items))];
  const each = (item: (kernel: Kernel, index: number, name: string) => Code) =>
    Object.entries(kernels).map(([name, kernel], index) => item(kernel, index, name));
  const types = each(({ type }) => type);
  const functions = each((_, index) => index);
  const exported = each((_, index, name) => [text(name), 0, index]);
  const bodies = each(({ code }) => code);
  const imported = [[text('host'), text('memory'), 2, 0, 0]];
  const sections = [section(1, types), section(2, imported), section(3, functions), section(7, exported)];
  return Uint8Array.from(flatten([[0x00, 0x61, 0x73, 0x6d, 1, 0, 0, 0], sections, section(10, bodies)]));
}
