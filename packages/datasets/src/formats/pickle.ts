import { isUtf8, transcode } from 'node:buffer';
import { InputError } from '@radioprint/core';
import { numpyVariables, parseDtype, type Dtype, type Field } from '../arrays/dtype.js';
import { decodeNumbers } from '../arrays/elements.js';
import { listVariables, numbersVariable, textVariable } from '../arrays/lists.js';
import { checkShape, childName, type Variable } from '../arrays/variable.js';
import { Bytes } from '../io/bytes.js';
import { TreeBudget } from '../limits.js';
import { Call, isPickle, malformed, Payload, unpickle } from './pickle-machine.js';

const MAX_LABEL_BYTES = 4096;
/** Protocol 2 has no bytes, so Python 3 writes an array as text, which has to be converted whole. */
const MAX_TEXT_ARRAY_BYTES = 2 ** 29;

/** The arrays, lists and values in a pickle, named by their keys and positions: `data.3.iq`. */
export function readPickle(file: Bytes, name = ''): Variable[] {
  if (!isPickle(file.peek(0, 2))) {
    throw new InputError('It is not a pickle of protocol 2 to 5. If Python 2 wrote it, save it again with protocol=4.');
  }
  return new Walker().variables(unpickle(file), name, 0);
}

const isNumber = (value: unknown) => typeof value === 'number' || typeof value === 'boolean';

function listOf(value: unknown): unknown[] {
  if (!Array.isArray(value)) throw malformed();
  return value;
}

function shapeOf(value: unknown): number[] {
  const shape = listOf(value);
  checkShape(shape);
  return shape;
}

/** Bytes as protocol 2 spells them are `_codecs.encode(text, 'latin1')`, or `bytes()` when empty. */
function contentOf(value: unknown): Payload | undefined {
  if (value instanceof Payload) return value;
  if (!(value instanceof Call) || !['encode', 'bytes', 'bytearray'].includes(value.name)) return undefined;
  const [content = ''] = value.args;
  if (typeof content === 'string') return new Payload(Bytes.ofMemory(Buffer.from(content, 'latin1')), false);
  return content instanceof Payload ? content : undefined;
}

function textOf(value: unknown): string | undefined {
  if (typeof value === 'string') return value;
  const content = contentOf(value);
  return content && content.bytes.size <= MAX_LABEL_BYTES ? content.bytes.read().toString() : undefined;
}

class Walker {
  private readonly budget = new TreeBudget();
  private converted?: { payload: Payload; bytes: Bytes };

  variables(value: unknown, name: string, depth: number): Variable[] {
    this.budget.visit(depth);
    const text = typeof value === 'bigint' ? String(value) : textOf(value);
    if (text !== undefined) return [textVariable(name, [], () => [text])];
    if (isNumber(value)) return [numbersVariable(name, [], () => [Number(value)])];
    if (Array.isArray(value)) return this.list(value, name, depth);
    if (value instanceof Map) {
      return [...value].flatMap(([key, item]) =>
        this.variables(item, childName(name, this.key(key, depth)), depth + 1),
      );
    }
    return value instanceof Call ? this.numpy(value, name, depth) : [];
  }

  private list(items: unknown[], name: string, depth: number): Variable[] {
    if (items.length === 0) return [];
    this.budget.scan(items.length);
    if (items.every((item) => typeof item === 'string')) return [textVariable(name, [items.length], () => [...items])];
    if (items.every(isNumber)) return [numbersVariable(name, [items.length], () => items.map(Number))];
    const records = this.byField(items, depth);
    if (records) return this.variables(records, name, depth + 1);
    return listVariables(
      name,
      items.map((item, i) => this.variables(item, childName(name, i), depth + 1)),
    );
  }

  /** A list of dicts, one per burst, reads as a dict of lists. */
  private byField(items: unknown[], depth: number): Map<string, unknown[]> | undefined {
    if (items.length < 2 || !items.every((item) => item instanceof Map)) return undefined;
    const fields = new Map<string, unknown[]>();
    for (const item of items) {
      this.budget.scan(item.size);
      for (const [key, value] of item) {
        const field = typeof key === 'string' ? key : this.key(key, depth);
        fields.getOrInsert(field, []).push(value);
      }
    }
    return [...fields.values()].every((values) => values.length === items.length) ? fields : undefined;
  }

  /** A tuple reads like nested keys. */
  private key(key: unknown, depth: number): string {
    this.budget.visit(depth);
    if (Array.isArray(key))
      return key
        .map((part) => this.key(part, depth + 1))
        .join('.')
        .slice(0, MAX_LABEL_BYTES);
    if (key instanceof Call && key.name === 'scalar') return this.scalarKey(key, depth);
    return textOf(key) ?? (isNumber(key) || typeof key === 'bigint' ? String(key) : 'None');
  }

  private scalarKey({ args: [type, data] }: Call, depth: number): string {
    const [order, kind] = this.dtype(type, depth).code;
    const content = contentOf(data)?.bytes;
    if (!content || content.size > MAX_LABEL_BYTES) throw malformed();
    if (kind !== 'i' && kind !== 'u' && kind !== 'f')
      return content
        .read()
        .toString(kind === 'U' ? 'utf16le' : 'utf8')
        .replaceAll('\0', '');
    return String(decodeNumbers(content.read(), { kind, bytes: content.size, bigEndian: order === '>' })[0]);
  }

  private numpy({ name: callable, args, state }: Call, name: string, depth: number): Variable[] {
    if (callable === 'scalar') return this.array(name, args[0], [], false, args[1], depth);
    if (callable === '_frombuffer') {
      const [data, dtype, shape, order] = args;
      // 'K' comes with a permutation of the axes.
      if (order === 'K') return [{ kind: 'other', name, shape: shapeOf(shape), type: 'transposed view (save a copy)' }];
      return this.array(name, dtype, shapeOf(shape), order === 'F', data, depth);
    }
    if (callable !== '_reconstruct') return [];
    const [, shape, dtype, fortranOrder, data] = listOf(state);
    if (!Array.isArray(data)) return this.array(name, dtype, shapeOf(shape), Boolean(fortranOrder), data, depth);
    // An array of objects. One with no axes is how numpy.save wraps a dict.
    return this.variables(shapeOf(shape).length === 0 ? data[0] : data, name, depth + 1);
  }

  private array(name: string, type: unknown, shape: number[], columnMajor: boolean, data: unknown, depth: number) {
    const payload = contentOf(data);
    if (!payload) throw malformed();
    const open = () => (payload.isUtf8 ? this.convert(payload) : payload.bytes);
    const dtype = this.dtype(type, depth);
    return numpyVariables(name, { dtype, shape, columnMajor, storedBytes: payload.bytes.size, open });
  }

  /** Keeps the latest array only, so that memory does not grow with the file. */
  private convert(payload: Payload): Bytes {
    if (payload.bytes.size > MAX_TEXT_ARRAY_BYTES) {
      throw new InputError('Pickle protocol 2 stores an array as text, and this one is over 512 MiB. Use protocol=4.');
    }
    if (this.converted?.payload !== payload) {
      const text = payload.bytes.read();
      if (!isUtf8(text)) throw malformed();
      this.converted = { payload, bytes: Bytes.ofMemory(transcode(text, 'utf8', 'latin1')) };
    }
    return this.converted.bytes;
  }

  /** The state of a dtype is (version, byte order, subarray, names, fields, item size, ...). */
  private dtype(value: unknown, depth: number): Dtype {
    if (!(value instanceof Call) || value.name !== 'dtype') throw malformed();
    const [, order, , names, fields, itemBytes] = listOf(value.state);
    if (!(fields instanceof Map)) return parseDtype(`${textOf(order)}${textOf(value.args[0])}`);
    const fieldOf = (name: unknown): Field => {
      this.budget.visit(depth);
      const [type, offset] = listOf(fields.get(name));
      const subarray = type instanceof Call ? listOf(type.state)[2] : null;
      const [inner, shape] = Array.isArray(subarray) ? listOf(subarray) : [type, []];
      return {
        name: this.key(name, depth),
        offset: shapeOf([offset])[0],
        dtype: this.dtype(inner, depth + 1),
        shape: shapeOf(shape),
      };
    };
    return { code: '|V', itemBytes: shapeOf([itemBytes])[0], fields: listOf(names).map(fieldOf) };
  }
}
