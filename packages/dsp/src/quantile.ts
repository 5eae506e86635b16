/** The value that `share` of the `count` values lie below. */
export function quantile(count: number, valueAt: (index: number) => number, share: number): number {
  const values = new Float64Array(count);
  for (let i = 0; i < count; i++) values[i] = valueAt(i);
  return values.sort()[Math.floor(share * count)];
}
