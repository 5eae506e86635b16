import { InputError } from '@radioprint/core';
import type { DatasetIndex } from '@radioprint/datasets';
import { checkNetworkFits } from '@radioprint/models';
import { axisValues, checkGridSize, type Cell, type Grid } from './grid.js';
import { heldOutShare } from './held-out.js';
import { COMPUTATION_VERSION, keyOf } from './keys.js';
import { queueOf } from './placement.js';
import { drawRoles, transmitterPool, type Roles } from './roles.js';
import type { CellSettings, DatasetSettings } from './settings.js';
import { drawsColumnValues, sidesOfTransmitters } from './sides.js';
import type { SplitSettings } from './split-settings.js';
import { checkSides, sizesOfSides, type SideSizes } from './split.js';
import { estimator, modelSpecOf, trainingRecipe, type Estimate, type TaskSpec, type TrainingRecipe } from './tasks.js';

export interface HashedDataset {
  /** Of its content. */
  readonly hash: string;
  readonly index: DatasetIndex;
}

export interface PlannedTask extends Estimate {
  key: string;
  kind: TaskSpec['kind'];
  /** Workers take only the tasks of their own engine, device and computation version. */
  queue: string;
  spec: TaskSpec;
  datasetHash: string;
  inputKey?: string;
}

export interface StudyPlan extends Pick<Grid, 'name' | 'definition' | 'axes' | 'repeats'> {
  /** Equal for two plans that would give the same report. */
  fingerprint: string;
  /** Whether any cell's data is simulated. */
  simulated: boolean;
  cells: { axisValues: Record<string, unknown>; settings: CellSettings }[];
  splits: (Roles & { key: string })[];
  /** Repeat by repeat, so that a partial table has every cell. */
  tasks: PlannedTask[];
  runs: { cellPosition: number; repeat: number; taskKey: string; splitKey: string }[];
}

function remember<Key, Value>(memory: Map<Key, Value>, key: Key, compute: () => Value): Value {
  if (!memory.has(key)) memory.set(key, compute());
  return memory.get(key)!;
}

interface PlannedSplit {
  roles: Roles;
  sizes: SideSizes;
  /** The validation bursts of authorized transmitters. */
  heldOut: number;
  /** Covers the bursts that the network trains on, and nothing of the test. */
  trainingKey: string;
  /** Covers the roles and the test bursts, but not the held-out share: runs with the same key can be paired. */
  key: string;
}

/** Gives each repeat's roles and sizes without listing its bursts, which would be slow for thousands of repeats. */
function splitPlanner(
  { hash, index }: HashedDataset,
  split: SplitSettings,
  seed: number,
): (repeat: number) => PlannedSplit {
  const { by, train, trainOn, testOn, validation } = split;
  const [sidesKey, wholeSidesKey] = [validation, 0].map((share) =>
    keyOf(hash, seed, { by, train, trainOn, validation: share, rest: trainOn ? undefined : testOn }),
  );
  const sizesInRepeat = (repeat: number) => {
    const sidesOf = sidesOfTransmitters(index, split, seed, repeat);
    const sizes = new Map<string, SideSizes>();
    return (name: string) => remember(sizes, name, () => sizesOfSides(sidesOf(name)));
  };
  const steadySizes = drawsColumnValues(index, split) ? undefined : sizesInRepeat(0);
  const planned = new Map<number, PlannedSplit>();
  return (repeat) =>
    remember(planned, repeat, () => {
      const roles = drawRoles(index.transmitters.values, split, seed, repeat);
      const sizesOf = steadySizes ?? sizesInRepeat(repeat);
      checkSides(roles, split, sizesOf);
      const total = (names: string[], side: keyof SideSizes) =>
        names.reduce((sum, name) => sum + sizesOf(name)[side], 0);
      const heldOut = total(roles.authorized, 'validation');
      const sizes = {
        train: total(roles.authorized, 'train'),
        validation: heldOut + total(roles.validationUnknowns, 'train'),
        test: total(roles.authorized, 'test') + total(roles.unknown, 'test'),
      };
      const [trainingKey, wholeKey] = [sidesKey, wholeSidesKey].map((key) => keyOf(key, repeat, roles.authorized));
      return { roles, sizes, heldOut, trainingKey, key: keyOf(wholeKey, roles, testOn ?? null) };
    });
}

function checkInput({ network, augment }: CellSettings, { shape }: DatasetIndex): void {
  checkNetworkFits(network, shape);
  if (augment.length > 0 && (shape.length !== 2 || shape[1] !== 2)) {
    throw new InputError(`augment changes I/Q samples, but these bursts are ${shape.join('×')} tensors. Remove it.`);
  }
}

/** `leaveOut: each` is an axis whose values only the dataset knows. */
function leaveEachOut(cell: Cell, dataset: DatasetIndex): Cell[] {
  const { split } = cell.settings;
  if (split.leaveOut?.toLowerCase() !== 'each') return [cell];
  return transmitterPool(dataset.transmitters.values, split).map((leaveOut) => ({
    ...cell,
    settings: { ...cell.settings, split: { ...split, leaveOut } },
  }));
}

/** Checks a grid against its datasets, and lists its runs and the tasks that they share. It computes none of them. */
export function planStudy(grid: Grid, datasetOf: (settings: DatasetSettings) => HashedDataset): StudyPlan {
  const { name, definition, repeats, keep } = grid;
  const cells = grid.cells.flatMap((cell) => leaveEachOut(cell, datasetOf(cell.settings.dataset).index));
  checkGridSize(cells.length, repeats);
  const axes = [...new Set(cells.length > grid.cells.length ? [...grid.axes, 'split.leaveOut'] : grid.axes)];

  const splitPlanners = new Map<string, ReturnType<typeof splitPlanner>>();
  const estimators = new Map<string, ReturnType<typeof estimator>>();
  const tasks = new Map<string, PlannedTask>();
  const splits = new Map<string, Roles & { key: string }>();

  const runPlanners = cells.map(({ settings }, cellPosition) => {
    const dataset = datasetOf(settings.dataset);
    checkInput(settings, dataset.index);
    const byShare = new Map<number, { recipe: TrainingRecipe; splitOf: ReturnType<typeof splitPlanner> }>();
    const holdingOut = (validation: number) =>
      remember(byShare, validation, () => {
        const split = { ...settings.split, validation };
        const splitOf = remember(splitPlanners, keyOf(dataset.hash, settings.seed, split), () =>
          splitPlanner(dataset, split, settings.seed),
        );
        return { recipe: trainingRecipe({ ...settings, split }), splitOf };
      });
    const planRepeat = (repeat: number) => {
      const { recipe, splitOf } = holdingOut(
        heldOutShare(settings, (share) => holdingOut(share).splitOf(repeat).heldOut),
      );
      return { recipe, split: splitOf(repeat) };
    };

    const first = planRepeat(0);
    const model = modelSpecOf(first.recipe, dataset.index, first.split.roles.authorized.length);
    const estimate = remember(estimators, keyOf(model, settings.training), () => estimator(model, settings.training));
    // The split enters a key as what was drawn, however the study asked for it.
    const recipeKey = keyOf(COMPUTATION_VERSION, { ...first.recipe, split: undefined });
    const evaluation = { detector: settings.detector, keepScores: keep !== 'metrics' };
    const evaluationKey = keyOf(evaluation);

    return (repeat: number) => {
      const { recipe, split } = planRepeat(repeat);
      remember(splits, split.key, () => ({ key: split.key, ...split.roles }));
      const addTask = (spec: TaskSpec, key: string, inputKey?: string) =>
        remember(tasks, key, () => {
          const placement = { queue: queueOf(recipe.engine, recipe.device), datasetHash: dataset.hash };
          return { key, kind: spec.kind, spec, inputKey, ...placement, ...estimate(spec, split.sizes) };
        }).key;
      const trainKey = addTask({ kind: 'train', recipe, repeat }, keyOf('train', recipeKey, split.trainingKey));
      const evaluateKey = keyOf('evaluate', trainKey, split.key, evaluationKey);
      addTask({ kind: 'evaluate', recipe, repeat, ...evaluation }, evaluateKey, trainKey);
      if (keep === 'all') addTask({ kind: 'embed', recipe, repeat }, embeddingsKey(trainKey, split.key), trainKey);
      return { cellPosition, repeat, taskKey: evaluateKey, splitKey: split.key };
    };
  });
  const runs = Array.from({ length: repeats }, (_, repeat) => runPlanners.map((planRun) => planRun(repeat))).flat();

  const plannedCells = cells.map((cell) => ({ axisValues: axisValues(cell, axes), settings: cell.settings }));
  return {
    name,
    definition,
    axes,
    repeats,
    fingerprint: keyOf(
      keep,
      plannedCells.map((cell) => cell.axisValues),
      runs.map((run) => run.taskKey).join(),
    ),
    simulated: cells.some((cell) => 'simulate' in cell.settings.dataset),
    cells: plannedCells,
    splits: [...splits.values()],
    tasks: [...tasks.values()],
    runs,
  };
}

/** The key of the task that stores a training's embeddings of a split. */
export const embeddingsKey = (trainKey: string, splitKey: string) => keyOf('embed', trainKey, splitKey);
