import { InputError, isUsable, meanOf, rowOf, type Matrix } from '@radioprint/core';
import { z } from 'zod';
import { checkLabels, checkShape } from '../detections.js';
import { describeLosses } from '../distances/members.js';
import { argmax } from '../vectors.js';
import { DISTANCES, type DistanceName } from './distances.js';
import { openMaxSettings, type OpenMaxSettings } from './settings.js';
import { fitTail, SMALLEST_ADAPTIVE_CLASS, type Tail } from './tail.js';

export interface OpenMaxOptions extends Partial<OpenMaxSettings> {
  /** s, for a network trained with an angular loss. Leave it out for one trained with plain softmax. */
  readonly scale?: number;
  /**
   * The network's closed-set label for each training vector. The `reference` variant fits only the vectors that it got
   * right; where the vectors are logits this defaults to their argmax. The `paper` variant ignores it.
   */
  readonly predicted?: ArrayLike<number>;
  /** The number of classes; by default one more than the largest label. Vectors with this label are left out. */
  readonly classes?: number;
}

export interface OpenMaxClass {
  /** How many training vectors the centre and the tail come from. */
  readonly count: number;
  readonly centre: readonly number[];
  readonly tail: Tail;
}

/** Plain data: it survives `JSON.stringify` exactly. */
export interface OpenMaxModel {
  readonly variant: OpenMaxSettings['variant'];
  readonly distance: DistanceName;
  /** Null for a softmax network. */
  readonly scale: number | null;
  readonly alpha: number;
  readonly dimensions: number;
  /** Null for a class that could not be fitted, which accepts nothing. */
  readonly classes: readonly (OpenMaxClass | null)[];
  readonly warnings: string[];
}

const MOST_CLASSES = 100_000;

const optionsSchema = openMaxSettings.extend({
  scale: z.number().positive().optional(),
  predicted: z.custom<ArrayLike<number>>().optional(),
  classes: z.int().min(1).max(MOST_CLASSES),
});

/**
 * Fits class-wise OpenMAX (Huang et al., Sensors 22(7):2662, 2022): a centre for each class, and a Weibull model of the
 * largest distances to it. `vectors` are features, except under `reference` with no `scale`, where they are logits.
 */
export function fitOpenMax(vectors: Matrix, labels: ArrayLike<number>, options: OpenMaxOptions = {}): OpenMaxModel {
  const parsed = optionsSchema.safeParse({ ...options, classes: options.classes ?? countClasses(labels) });
  if (!parsed.success) throw new InputError(`Bad OpenMAX options:\n${z.prettifyError(parsed.error)}`);
  const { scale = null, predicted, classes, ...settings } = parsed.data;
  checkShape('The training matrix', vectors, vectors.rows, vectors.cols);
  checkLabels('labels', labels, vectors.rows, classes);

  const { variant, alpha } = settings;
  const closedSet = variant === 'reference' ? closedSetLabels(vectors, predicted, scale, classes) : labels;
  const distance = variant === 'reference' ? 'cosine' : scale === null ? 'euclidean' : 'half-cosine';

  const members = Array.from({ length: classes }, () => ({ all: [] as Float32Array[], right: [] as Float32Array[] }));
  let unusable = 0;
  for (let row = 0; row < vectors.rows; row++) {
    if (labels[row] === classes) continue;
    const vector = rowOf(vectors, row);
    if (isUsable(vector)) {
      members[labels[row]].all.push(vector);
      if (closedSet[row] === labels[row]) members[labels[row]].right.push(vector);
    } else unusable++;
  }
  const fitted = members.map(({ all, right }) => fitClass(right.length > 0 ? right : all, distance, settings));
  const warnings = describeWeaknesses(fitted, unusable, settings);
  return { variant, distance, scale, alpha, dimensions: vectors.cols, classes: fitted, warnings };
}

function countClasses(labels: ArrayLike<number>): number {
  let largest = 0;
  for (let i = 0; i < labels.length; i++) if (labels[i] > largest) largest = Math.floor(labels[i]);
  return largest + 1;
}

function closedSetLabels(
  vectors: Matrix,
  predicted: ArrayLike<number> | undefined,
  scale: number | null,
  classes: number,
): ArrayLike<number> {
  if (scale === null && vectors.cols !== classes) {
    throw new InputError(
      `With no scale, the reference variant takes the ${classes} logits of a softmax network, but the vectors have ` +
        `${vectors.cols} values. Pass the logits, or give scale (the s of an angular loss) with features.`,
    );
  }
  if (predicted) {
    checkLabels('predicted', predicted, vectors.rows, classes);
    return predicted;
  }
  if (scale === null) return Int32Array.from({ length: vectors.rows }, (_, row) => argmax(rowOf(vectors, row)));
  throw new InputError(
    "The reference variant fits only rightly classified vectors. Give predicted, the network's label for each " +
      'training vector, or pass the true labels there to fit them all.',
  );
}

function fitClass(members: Float32Array[], distance: DistanceName, settings: OpenMaxSettings): OpenMaxClass | null {
  if (members.length === 0) return null;
  const centre = Array.from(meanOf(members));
  const distances = Float64Array.from(members, (vector) => DISTANCES[distance](vector, centre)).sort();
  // Vectors that cancel out leave a centre with no direction, and cosines that are NaN.
  if (!distances.every(Number.isFinite)) return null;
  return { count: members.length, centre, tail: fitTail(distances, settings) };
}

function describeWeaknesses(classes: (OpenMaxClass | null)[], unusable: number, { tail }: OpenMaxSettings): string[] {
  const warnings: string[] = [];
  const wanted = tail === 'adaptive' ? SMALLEST_ADAPTIVE_CLASS : tail;
  const small = classes.filter((fitted) => fitted && fitted.count < wanted).length;
  const failed = classes.filter((fitted) => !fitted).length;
  if (small > 0) {
    const effect =
      tail === 'adaptive'
        ? 'too few for OpenMAX to keep 99% of them; expect more false rejects unless falseRejectRate is set'
        : 'so their OpenMAX tail is the whole class; choose a smaller tail';
    warnings.push(`${small} of ${classes.length} classes are fitted on fewer than ${wanted} bursts, ${effect}.`);
  }
  return [...warnings, ...describeLosses(unusable, failed, classes.length)];
}
