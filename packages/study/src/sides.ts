import { InputError, Random } from '@radioprint/core';
import { GROUP_COLUMN, type Column, type DatasetIndex } from '@radioprint/datasets';
import { checkNames } from './roles.js';
import type { SplitSettings } from './split-settings.js';

/** One transmitter's bursts, as indices into the dataset. */
export interface Sides {
  train: number[];
  validation: number[];
  test: number[];
}

/** Bursts that must stay together: the windows of one longer burst, or else a single burst. */
type Group = number[];

const groupsByDataset = new WeakMap<DatasetIndex, Map<string, Group[]>>();

/** Each transmitter's groups, in recorded order. */
function groupsOf(dataset: DatasetIndex): Map<string, Group[]> {
  let groups = groupsByDataset.get(dataset);
  if (groups) return groups;
  const { values, codes } = dataset.transmitters;
  const parents = Object.hasOwn(dataset.columns, GROUP_COLUMN) ? dataset.columns[GROUP_COLUMN].codes : undefined;
  const byParent = values.map(() => new Map<number, Group>());
  codes.forEach((transmitter, burst) => {
    const parent = parents ? parents[burst] : burst;
    const group = byParent[transmitter].get(parent);
    if (group) group.push(burst);
    else byParent[transmitter].set(parent, [burst]);
  });
  groups = new Map(values.map((name, code) => [name, [...byParent[code].values()]]));
  groupsByDataset.set(dataset, groups);
  return groups;
}

/** The first `share` of the items and the rest. Each part gets at least one, unless there is only one in all. */
function cut<Item>(items: Item[], share: number): [Item[], Item[]] {
  const size = Math.max(1, Math.min(items.length - 1, Math.round(share * items.length)));
  return [items.slice(0, size), items.slice(size)];
}

/** True of a column such as `recording`, and false of one such as `day`. */
function eachValueHasOneTransmitter(column: Column, transmitters: Column): boolean {
  const owners = new Int32Array(column.values.length).fill(-1);
  return column.codes.every((value, burst) => {
    if (owners[value] < 0) owners[value] = transmitters.codes[burst];
    return owners[value] === transmitters.codes[burst];
  });
}

type Divide = (groups: Group[], random: Random) => [train: Group[], test: Group[]];

function divideByColumn(dataset: DatasetIndex, column: Column, split: SplitSettings, random: Random): Divide {
  const { by, trainOn, testOn } = split;
  const valueOf = (group: Group) => column.values[column.codes[group[0]]];
  const select = (groups: Group[], [train, test]: string[][]): ReturnType<Divide> => {
    const having = (values: Set<string>) => groups.filter((group) => values.has(valueOf(group)));
    return [having(new Set(train)), having(new Set(test))];
  };

  if (trainOn || testOn) {
    checkNames('split.trainOn', trainOn ?? [], column.values, `the values of ${by}`);
    checkNames('split.testOn', testOn ?? [], column.values, `the values of ${by}`);
    const both = trainOn?.find((value) => testOn?.includes(value));
    if (both) throw new InputError(`split.trainOn and split.testOn both have "${both}". Remove it from one of them.`);
    const others = column.values.filter((value) => !(trainOn ?? testOn)?.includes(value));
    return (groups) => select(groups, [trainOn ?? others, testOn ?? others]);
  }
  if (eachValueHasOneTransmitter(column, dataset.transmitters)) {
    return (groups, own) => select(groups, cut(own.shuffle([...new Set(groups.map(valueOf))]), split.train));
  }
  // One draw for all transmitters, so that no day or receiver is on both sides.
  const values = cut(random.shuffle([...column.values]), split.train);
  return (groups) => select(groups, values);
}

/** `split.by` in the dataset's own spelling. */
function criterionOf(dataset: DatasetIndex, by: string): string {
  const known = ['random', 'order', ...Object.keys(dataset.columns)];
  const criterion = known.includes(by) ? by : (known.find((name) => name.toLowerCase() === by.toLowerCase()) ?? by);
  checkNames('split.by', [criterion], known, 'the ways to split this dataset');
  return criterion;
}

/** Whether a repeat can leave a side empty that another repeat fills. */
export function drawsColumnValues(dataset: DatasetIndex, split: SplitSettings): boolean {
  return !['random', 'order'].includes(criterionOf(dataset, split.by)) && !split.trainOn && !split.testOn;
}

/** Divides each transmitter's bursts with a stream of its own, so its sides are the same whoever is authorized. */
export function sidesOfTransmitters(
  dataset: DatasetIndex,
  split: SplitSettings,
  seed: number,
  repeat: number,
): (transmitter: string) => Sides {
  const by = criterionOf(dataset, split.by);
  const random = new Random([seed, repeat, 'split']);
  let divide: Divide;
  if (by === 'random' || by === 'order') {
    if (split.trainOn || split.testOn) {
      throw new InputError(`split.trainOn and split.testOn list a column's values. Name that column in split.by.`);
    }
    divide = (groups, own) => cut(by === 'random' ? own.shuffle([...groups]) : groups, split.train);
  } else {
    divide = divideByColumn(dataset, dataset.columns[by], split, random);
  }

  return (transmitter) => {
    const own = random.derive(transmitter);
    const [trainingSide, test] = divide(groupsOf(dataset).get(transmitter) ?? [], own);
    const [train, validation] = split.validation
      ? cut(by === 'order' ? trainingSide : own.shuffle(trainingSide), 1 - split.validation)
      : [trainingSide, []];
    return { train: train.flat(), validation: validation.flat(), test: test.flat() };
  };
}
