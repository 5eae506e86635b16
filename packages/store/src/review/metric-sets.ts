// The layout of `metric_set`, which schema.prisma describes.

export const VALUE_BYTES = 8;

export function unpackMetrics(names: string | null, packed: Buffer): [name: string, value: number | null][] {
  return (names?.split(',') ?? []).map((name, i) => {
    const value = packed.readDoubleBE(i * VALUE_BYTES);
    return [name, Number.isNaN(value) ? null : value];
  });
}
