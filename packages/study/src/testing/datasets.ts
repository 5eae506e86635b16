import { compareNames } from '@radioprint/core';

function columnOf(cells) {
  const values = [...new Set(cells)].sort(compareNames);
  return { values, codes: Int32Array.from(cells, (cell) => values.indexOf(cell)) };
}

/** The index of a dataset with `each` bursts per transmitter. A column is a function of the name and the burst's number. */
export function datasetIndex(transmitters, each, columns = {}) {
  const bursts = Array.from({ length: transmitters * each }, (_, i) => [
    `tx${i % transmitters}`,
    Math.floor(i / transmitters),
  ]);
  return {
    shape: [64, 2],
    bursts: bursts.length,
    transmitters: columnOf(bursts.map(([name]) => name)),
    columns: Object.fromEntries(
      Object.entries(columns).map(([column, valueOf]) => [
        column,
        columnOf(bursts.map((burst) => `${valueOf(...burst)}`)),
      ]),
    ),
  };
}
