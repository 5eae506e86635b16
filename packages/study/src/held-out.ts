import { InputError } from '@radioprint/core';
import type { DatasetIndex } from '@radioprint/datasets';
import { burstsToCalibrate, calibrationOf } from '@radioprint/openset';
import { drawSplit, type Split } from './split.js';
import type { RunSettings } from './tasks.js';

/** Tried in turn. Beyond half, the network would lose more than the threshold gains. */
const SHARES = [0.2, 0.3, 0.4, 0.5];

/**
 * The share of the training side that one repeat holds out: `split.validation`, or else the least that gives its
 * detector enough bursts. `countHeldOut` gives the authorized bursts that a share holds out.
 */
export function heldOutShare(
  { split, detector }: Pick<RunSettings, 'split' | 'detector'>,
  countHeldOut: (share: number) => number,
): number {
  const calibration = calibrationOf(detector);
  if (!calibration) return split.validation ?? 0;
  const needed = burstsToCalibrate(calibration.rate);
  const shares = split.validation === undefined ? SHARES : [split.validation];
  const enough = shares.find((share) => countHeldOut(share) >= needed);
  if (enough !== undefined) return enough;

  const count = countHeldOut(shares.at(-1)!);
  const asked = detector.falseRejectRate
    ? `detector.falseRejectRate ${detector.falseRejectRate} takes ${needed}`
    : 'detector.fence, which method: recommended sets, takes';
  const source = split.validation === undefined ? 'half of the training side' : `split.validation ${split.validation}`;
  const lowest = Math.ceil(1e4 / (count + 1)) / 1e4;
  const fixes = [
    split.validation === undefined ? 'Use more bursts or a larger split.train' : 'Raise or remove split.validation',
    ...(count > 0 ? [`set detector.falseRejectRate to ${lowest} or more`] : []),
  ];
  throw new InputError(
    `${asked} held-out bursts of authorized transmitters, but ${source} gives ${count}. ` + `${fixes.join(', or ')}.`,
  );
}

/** The settings with `split.validation` as a study's plan fills it in for this repeat. */
export function withHeldOutShare(dataset: DatasetIndex, settings: RunSettings, repeat: number): RunSettings {
  const validation = heldOutShare(settings, (share) => {
    const split = drawSplit(dataset, { ...settings.split, validation: share }, settings.seed, repeat);
    const heldOut = ({ validation, authorized }: Split) =>
      validation.labels.filter((label) => label < authorized.length);
    return Math.min(heldOut(split).length, heldOut(split.before ?? split).length);
  });
  return { ...settings, split: { ...settings.split, validation } };
}
