import { InputError } from '@radioprint/core';
import { joinParts } from '../arrays/complex.js';
import { numpyVariables, parseDtype } from '../arrays/dtype.js';
import { checkShape, checkStoredSize, wholeOf, type NumericVariable, type Variable } from '../arrays/variable.js';
import type { Bytes } from '../io/bytes.js';
import { damaged } from '../io/errors.js';
import { TreeBudget } from '../limits.js';
import { charVariable, fromCodeUnits } from './matlab-text.js';

// Level 4 has no signature. A matrix starts with five int32: type, rows, columns, complex, length of the name.
// The type's decimal digits are byte order, 0, precision, and full, text or sparse.
const HEADER_BYTES = 20;
const PRECISIONS = ['f8', 'f4', 'i4', 'i2', 'u2', 'u1'];

function readHeader(header: Buffer) {
  if (header.length < HEADER_BYTES) return undefined;
  const bigEndian = header.readUInt32LE(0) > 9999;
  const [type, rows, columns, complex, nameBytes] = [0, 4, 8, 12, 16].map((at) =>
    bigEndian ? header.readInt32BE(at) : header.readInt32LE(at),
  );
  const digits = new RegExp(`^${Number(bigEndian)}0([0-5])([0-2])$`).exec(String(type).padStart(4, '0'));
  if (!digits || (complex !== 0 && complex !== 1) || nameBytes < 2 || nameBytes > 4096) return undefined;
  const dtype = parseDtype((bigEndian ? '>' : '<') + PRECISIONS[Number(digits[1])]);
  return { dtype, form: Number(digits[2]), shape: [rows, columns], complex, nameBytes };
}

export function readMat4(file: Bytes): Variable[] {
  const variables: Variable[] = [];
  const budget = new TreeBudget();
  for (let at = 0; at < file.size;) {
    budget.visit(0);
    const header = readHeader(file.peek(at, HEADER_BYTES));
    if (!header && at === 0) throw new InputError('It is named .mat, but is not a MATLAB file. Check what wrote it.');
    if (!header) throw damaged(`no matrix starts at byte ${at}`);
    const { dtype, form, shape, complex, nameBytes } = header;
    checkShape(shape);
    const name = file.read(at + HEADER_BYTES, nameBytes - 1).toString('latin1');
    at += HEADER_BYTES + nameBytes;
    const storedBytes = shape[0] * shape[1] * dtype.itemBytes;
    const nextPart = () => {
      checkStoredSize(shape, dtype.itemBytes, file.size - at);
      const bytes = file.slice(at, storedBytes);
      at += storedBytes;
      return numpyVariables(name, {
        dtype,
        shape,
        columnMajor: true,
        storedBytes,
        open: () => bytes,
      })[0] as NumericVariable;
    };
    const real = nextPart();
    const numbers = complex ? joinParts(name, real, nextPart()) : real;
    if (form === 0) variables.push({ ...numbers, matlab: true });
    else if (form === 1)
      variables.push(charVariable(name, shape, async () => fromCodeUnits(await real.read(wholeOf(real)))));
    else variables.push({ kind: 'other', name, shape, type: 'sparse matrix' });
  }
  return variables;
}
