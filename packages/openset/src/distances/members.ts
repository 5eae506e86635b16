import { isUsable, rowOf, type Matrix } from '@radioprint/core';

/** Each class's vectors, less known outliers and unusable rows, with a warning about any that cannot be fitted. */
export function membersOf(vectors: Matrix, labels: Int32Array, classes: number) {
  const members = Array.from({ length: classes }, (): Float32Array[] => []);
  let unusable = 0;
  labels.forEach((label, row) => {
    if (label === classes) return;
    if (isUsable(rowOf(vectors, row))) members[label].push(rowOf(vectors, row));
    else unusable++;
  });
  const empty = members.filter((rows) => rows.length === 0).length;
  return { members, warnings: describeLosses(unusable, empty, classes) };
}

export function describeLosses(unusable: number, failed: number, classes: number): string[] {
  const warnings = [];
  if (unusable > 0) warnings.push(`Training vectors left out for being NaN, infinite or all zero: ${unusable}.`);
  if (failed > 0) warnings.push(`${failed} of ${classes} classes could not be fitted, and accept nothing.`);
  return warnings;
}
