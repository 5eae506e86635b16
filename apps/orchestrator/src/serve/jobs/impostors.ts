import type { Impostors } from '@radioprint/api';
import { compareNames } from '@radioprint/core';
import type { Column } from '@radioprint/datasets';
import type { TestScores } from '../../plot/stored-run.js';

const MOST_ROWS = 20;
const MOST_COLUMNS = 16;

/** As whom each unknown transmitter's test bursts were accepted. `names` is false for a method that does not say. */
export function countImpostors(
  { bursts, truth, labels }: Pick<TestScores, 'bursts' | 'truth' | 'labels'>,
  transmitters: Column,
  authorized: readonly string[],
  names: boolean,
): Impostors {
  const classes = authorized.length;
  const tallies = new Map<string, { name: string; bursts: number; accepted: number; as: Map<number, number> }>();
  const imitated = new Int32Array(classes);
  truth.forEach((label, row) => {
    if (label < classes) return;
    const name = transmitters.values[transmitters.codes[bursts[row]]];
    const tally = tallies.getOrInsertComputed(name, () => ({ name, bursts: 0, accepted: 0, as: new Map() }));
    tally.bursts++;
    if (labels[row] === classes) return;
    tally.accepted++;
    tally.as.set(labels[row], (tally.as.get(labels[row]) ?? 0) + 1);
    imitated[labels[row]]++;
  });

  const mostImitated = [...imitated.keys()].sort((a, b) => imitated[b] - imitated[a]).slice(0, MOST_COLUMNS);
  const columns = names ? mostImitated.sort((a, b) => compareNames(authorized[a], authorized[b])) : [];
  const worstFirst = [...tallies.values()].sort(
    (a, b) => b.accepted / b.bursts - a.accepted / a.bursts || compareNames(a.name, b.name),
  );
  return {
    unknown: tallies.size,
    accepted: worstFirst.filter((tally) => tally.accepted > 0).length,
    passesAs: columns.map((label) => authorized[label]),
    rows: worstFirst
      .slice(0, MOST_ROWS)
      .map(({ as, ...tally }) => ({ ...tally, counts: columns.map((label) => as.get(label) ?? 0) })),
  };
}
