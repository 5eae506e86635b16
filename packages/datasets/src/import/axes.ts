import { InputError, nearestName } from '@radioprint/core';
import { describeVariable, type NumericVariable } from '../arrays/variable.js';

/** `interleaved` is I, Q, I, Q, ... along one axis, and `halves` is every I and then every Q. */
const SAMPLE_ROLES = ['sample', 'interleaved', 'halves'];
/** The position along such an axis is a label. */
const LABEL_ROLES = ['transmitter', 'receiver', 'day', 'location', 'recording'];
const ROLES = ['burst', 'iq', ...SAMPLE_ROLES, ...LABEL_ROLES];

/** The role of each axis, or '' for an axis of size 1 that has none. */
export type Axes = readonly string[];

export const sampleAxisOf = (axes: Axes) => axes.findIndex((role) => SAMPLE_ROLES.includes(role));
export const isLabelRole = (role: string) => LABEL_ROLES.includes(role);

const longAxes = (shape: readonly number[]) => shape.flatMap((size, axis) => (size === 1 ? [] : [axis]));

function assign(shape: readonly number[], axes: readonly number[], roles: readonly string[]): Axes {
  return shape.map((_, axis) => roles[axes.indexOf(axis)] ?? '');
}

export const formatAxes = (axes: Axes) => axes.filter(Boolean).join(',');

function parseRole(word: string): string {
  const role = ROLES.find((known) => word === known || word === `${known}s`);
  if (role) return role;
  throw new InputError(
    `--axes has "${word}". Did you mean ${nearestName(word, ROLES)}? The roles are ${ROLES.join(', ')}.`,
  );
}

/** `text` has a role for each axis, or for each that is longer than 1. */
export function parseAxes(text: string, variable: NumericVariable): Axes {
  const { shape, complex } = variable;
  const roles = text
    .toLowerCase()
    .split(/[\s,]+/)
    .filter(Boolean)
    .map(parseRole);
  const refuse = (problem: string) =>
    new InputError(`--axes ${text} does not fit ${describeVariable(variable)}: ${problem}.`);
  const long = longAxes(shape);
  if (roles.length !== shape.length && roles.length !== long.length)
    throw refuse(`give one role for each of its ${long.length} axes`);
  if (new Set(roles).size < roles.length) throw refuse('a role appears twice');
  if (roles.filter((role) => SAMPLE_ROLES.includes(role)).length !== 1)
    throw refuse(`exactly one axis must be ${SAMPLE_ROLES.join(' or ')}`);
  const axes = roles.length === shape.length ? roles : assign(shape, long, roles);

  const packed = !roles.includes('sample');
  const sourcesOfQ = Number(complex) + Number(packed) + Number(roles.includes('iq'));
  if (sourcesOfQ === 0) throw refuse('it is real, so one axis must be iq, interleaved or halves');
  if (sourcesOfQ > 1) throw refuse('I and Q come from just one of complex numbers, iq, interleaved and halves');
  if (roles.includes('iq') && shape[axes.indexOf('iq')] !== 2) throw refuse('the iq axis must have size 2');
  if (packed && shape[sampleAxisOf(axes)] % 2 !== 0) throw refuse('the axis that holds both I and Q has an odd size');
  return axes;
}

/** Whether an array's type or shape shows where I and Q are. */
export const holdsIq = ({ complex, shape }: NumericVariable) =>
  complex || (shape.includes(2) && longAxes(shape).length > 1);

/** The ways to read an array that `holdsIq`: one for a capture, and two for a matrix, with a burst per row first. */
export function possibleAxes(variable: NumericVariable): Axes[] {
  const { shape, complex } = variable;
  const iq = complex ? [] : [shape.lastIndexOf(2)];
  const rest = longAxes(shape).filter((axis) => !iq.includes(axis));
  if (rest.length === 1) return [assign(shape, [...rest, ...iq], ['sample', 'iq'])];
  if (rest.length === 2)
    return [rest, rest.toReversed()].map((order) => assign(shape, [...order, ...iq], ['burst', 'sample', 'iq']));
  if (rest.length === 0) throw new InputError(`${describeVariable(variable)} is a single number, not samples.`);
  const example = assign(
    shape,
    [...rest.toReversed(), ...iq],
    [...['sample', 'burst', ...LABEL_ROLES].slice(0, rest.length), 'iq'],
  );
  throw new InputError(
    `Say what the axes of ${describeVariable(variable)} are, for example with --axes ${formatAxes(example)}.`,
  );
}
