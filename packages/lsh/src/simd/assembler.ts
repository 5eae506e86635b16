// Just enough of WebAssembly's binary format (webassembly.github.io/spec/core/binary) to write the kernels as
// expressions. JavaScript has no vector instructions of its own, and this way the package ships no binary.

/** Bytes, nested as the expressions were. */
export type Code = number | readonly Code[];

export const I32 = 0x7f;
export const F32 = 0x7d;
export const V128 = 0x7b;
export const VECTOR_BYTES = 16;

const flatten = (code: Code): number[] => (typeof code === 'number' ? [code] : code.flatMap(flatten));
/** LEB128 of a number that is not negative. A signed one keeps the last byte's top bit for its sign. */
const leb = (value: number, isSigned = false): Code =>
  value < (isSigned ? 64 : 128) ? value : [(value & 127) | 128, leb(value >>> 7, isSigned)];
const list = (items: readonly Code[]): Code => [leb(items.length), items];
const sized = (code: Code): Code => list(flatten(code));
const text = (name: string): Code => list([...new TextEncoder().encode(name)]);

export const get = (local: number): Code => [0x20, leb(local)];
export const set = (local: number, value: Code): Code => [value, 0x21, leb(local)];
export const advance = (local: number, by: number): Code => set(local, [get(local), 0x41, leb(by, true), 0x6a]);
export const isBelow = (local: number, other: number): Code => [get(local), get(other), 0x49];
export const doWhile = (body: Code, condition: Code): Code => [0x03, 0x40, body, condition, 0x0d, 0, 0x0b];

const vector = (opcode: number): Code => [0xfd, leb(opcode)];
const binary = (opcode: number) => (a: Code, b: Code) => [a, b, vector(opcode)];
const reading = (opcode: number) => (address: number, offset: number) => [get(address), vector(opcode), 0, leb(offset)];

export const load = reading(0x00);
export const store = (address: number, offset: number, value: Code): Code => [
  [get(address), value],
  [vector(0x0b), 0, leb(offset)],
];
/** `spread` loads one value into every lane. */
export const f32x4 = { bytes: 4, spread: reading(0x09), add: binary(0xe4), sub: binary(0xe5), mul: binary(0xe6) };
export const f64x2 = { bytes: 8, spread: reading(0x0a), add: binary(0xf0), sub: binary(0xf1), mul: binary(0xf2) };

/** Of the four float32 lanes of a local. */
export function sumOfLanes(local: number): Code {
  const lane = (index: number) => [get(local), vector(0x1f), index];
  const plus = 0x92;
  return [lane(0), lane(1), plus, lane(2), lane(3), plus, plus];
}

export interface Kernel {
  /** How many, all of them addresses. They are the first locals. */
  readonly parameters: number;
  /** How many vector locals follow them. Each starts at zero. */
  readonly vectors: number;
  readonly result?: number;
  readonly body: Code;
}

/** A module that exports the kernels, and imports its memory as `host.memory`. */
export function assemble(named: Readonly<Record<string, Kernel>>): Uint8Array<ArrayBuffer> {
  const kernels = Object.values(named);
  const section = (id: number, items: Code[]) => [id, sized(list(items))];
  const types = kernels.map(({ parameters, result }) => [
    0x60,
    list(Array<number>(parameters).fill(I32)),
    list(result ? [result] : []),
  ]);
  const indices = kernels.map((_, index) => leb(index));
  const exported = Object.keys(named).map((name, index) => [text(name), 0, leb(index)]);
  const bodies = kernels.map(({ vectors, body }) => sized([list([[leb(vectors), V128]]), body, 0x0b]));
  return Uint8Array.from(
    flatten([
      [0x00, 0x61, 0x73, 0x6d, 1, 0, 0, 0],
      section(1, types),
      section(2, [[text('host'), text('memory'), 2, 0, 0]]),
      section(3, indices),
      section(7, exported),
      section(10, bodies),
    ]),
  );
}
