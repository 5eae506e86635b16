export { InputError, messageOf } from './errors.js';
export { createMatrix, matrixFromRows, rowOf, selectRows, type Matrix } from './matrix.js';
export { compareNames, nearestName } from './names.js';
export { Random, type StreamKey } from './random.js';
