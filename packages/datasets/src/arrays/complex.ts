import { InputError } from '@radioprint/core';
import { formatShape } from '../bursts.js';
import { toFloat64 } from './elements.js';
import { describeVariable, type Box, type NumericVariable } from './variable.js';

const PART_NAMES = [
  ['r', 'i'],
  ['re', 'im'],
  ['real', 'imag'],
  ['i', 'q'],
];

/** Whether two names say that they are the real and imaginary parts: `I` and `Q`, or `rx_real` and `rx_imag`. */
export const namesComplexParts = (real: string, imaginary: string) =>
  imaginaryNames(real).includes(imaginary.toLowerCase());

/** In lower case, the names that the imaginary part may have if `real` names a real part. */
export function imaginaryNames(real: string): string[] {
  const words = real.toLowerCase().split(/([._])/);
  return PART_NAMES.flatMap(([from, to]) => {
    const at = words.lastIndexOf(from);
    return at < 0 ? [] : [words.with(at, to).join('')];
  });
}

export function joinParts(name: string, real: NumericVariable, imaginary: NumericVariable): NumericVariable {
  if (!arePartsOfOne(real, imaginary)) {
    throw new InputError(
      `I and Q must be real arrays of one shape, not ${describeVariable(real)} and ${describeVariable(imaginary)}.`,
    );
  }
  const read = async (box: Box) => {
    const [re, im] = [toFloat64(await real.read(box)), toFloat64(await imaginary.read(box))];
    const values = new Float64Array(2 * re.length);
    for (let i = 0; i < re.length; i++) {
      values[2 * i] = re[i];
      values[2 * i + 1] = im[i];
    }
    return values;
  };
  return { ...real, name, type: `complex ${real.type}`, complex: true, parts: [real, imaginary], read };
}

export const arePartsOfOne = (real: NumericVariable, imaginary: NumericVariable) =>
  !real.complex &&
  !imaginary.complex &&
  real.columnMajor === imaginary.columnMajor &&
  formatShape(real.shape) === formatShape(imaginary.shape);
