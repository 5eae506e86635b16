import type { Scores } from '@radioprint/api';
import { thinned } from '@radioprint/charts';
import { openSetCurves, type Detections } from '@radioprint/openset';

/** A burst that could not be scored has the largest float32. */
const UNSCORED = 1e38;
const BINS = 50;
const STOPS_PER_BIN = 4;
/** This share at each end may lie beyond the bins, so that a few far scores do not squeeze the rest into one. */
const TAIL = 0.005;
/** A plain scale is easier to read, so another must spread the scores over this many times as many bins. */
const LEAST_GAIN = 2;

/** How many bins the values fill, in effect: the exponential of the histogram's entropy. */
function binsFilled(sorted: Float64Array): number {
  const [low, width] = [sorted[0], (sorted.at(-1)! - sorted[0]) / BINS];
  const bins = Map.groupBy(sorted, (value) => Math.floor((value - low) / width));
  const shares = [...bins.values()].map((bin) => bin.length / sorted.length);
  return Math.exp(-shares.reduce((sum, share) => sum + share * Math.log(share), 0));
}

/** Some detectors' scores span many decades, and OpenMAX's do so on both sides of 0. */
function chooseScale(sorted: Float64Array) {
  const linear = { scale: { type: 'linear' } as const, place: Number, scoreAt: Number };
  if (!(sorted.at(-1)! > sorted[0])) return linear;
  const sizes = sorted.map(Math.abs).filter(Boolean).sort();
  const constant = 10 ** Math.floor(Math.log10(sizes[Math.floor(sizes.length / 20)]));
  const curved =
    sorted[0] > 0
      ? { scale: { type: 'log' } as const, place: Math.log, scoreAt: Math.exp }
      : {
          scale: { type: 'symlog', constant } as const,
          place: (score: number) => Math.sign(score) * Math.log1p(Math.abs(score) / constant),
          scoreAt: (place: number) => Math.sign(place) * Math.expm1(Math.abs(place)) * constant,
        };
  return binsFilled(sorted.map(curved.place)) > LEAST_GAIN * binsFilled(sorted) ? curved : linear;
}

/** Evenly spaced thresholds that span nearly all the scores. */
function thresholdsOver(scores: Float64Array) {
  const sorted = scores.filter((score) => Math.abs(score) < UNSCORED).sort();
  const tail = Math.floor(TAIL * sorted.length);
  const spanned = sorted.subarray(tail, sorted.length - tail);
  const { scale, place, scoreAt } = chooseScale(spanned);
  const [from, to] = [spanned.at(0) ?? 0, spanned.at(-1) ?? 0].map(place);
  // The margin puts the lowest score above the first stop, and the highest below the last.
  const margin = (to - from) / BINS / 2 || Math.abs(from) / 2 || 0.5;
  const steps = BINS * STOPS_PER_BIN;
  const places = Array.from({ length: steps + 1 }, (_, i) => from - margin + (i * (to - from + 2 * margin)) / steps);
  return { scale, thresholds: places.map(scoreAt) };
}

/** The label `classes` means unknown. `names` is false for a method that only accepts or rejects. */
export function describeScores(test: Detections & { truth: Int32Array }, classes: number, names: boolean): Scores {
  const { truth, labels, identities, scores } = test;
  const unknown = truth.filter((label) => label === classes).length;
  const authorized = truth.length - unknown;

  const noCounts = () => ({ unknown: 0, authorized: 0, correct: 0 });
  function accept(counts: ReturnType<typeof noCounts>, row: number, as: number): void {
    counts[truth[row] === classes ? 'unknown' : 'authorized']++;
    if (truth[row] < classes && as === truth[row]) counts.correct++;
  }
  const ratesOf = (counts: ReturnType<typeof noCounts>) => ({
    falseAccept: counts.unknown / (unknown || 1),
    trueAccept: counts.authorized / (authorized || 1),
    correctAccept: names ? counts.correct / (authorized || 1) : null,
  });

  const decided = noCounts();
  labels.forEach((label, row) => label < classes && accept(decided, row, label));

  const { scale, thresholds } = thresholdsOver(scores);
  const rising = Array.from(truth.keys()).sort((a, b) => scores[a] - scores[b]);
  const accepted = noCounts();
  let next = 0;
  const stops = thresholds.map((threshold) => {
    for (; next < rising.length && scores[rising[next]] <= threshold; next++) {
      accept(accepted, rising[next], identities[rising[next]]);
    }
    return { threshold, ...ratesOf(accepted) };
  });

  const bins = Array.from({ length: BINS }, (_, bin) => {
    const [from, to] = [stops[bin * STOPS_PER_BIN], stops[(bin + 1) * STOPS_PER_BIN]];
    const share = (rate: 'trueAccept' | 'falseAccept', bursts: number) =>
      (bin === BINS - 1 ? Math.sign(bursts) : to[rate]) - (bin === 0 ? 0 : from[rate]);
    const shares = { authorized: share('trueAccept', authorized), unknown: share('falseAccept', unknown) };
    return { from: from.threshold, to: to.threshold, ...shares };
  });

  const swept = openSetCurves(truth, test, classes);
  const curve = (swept?.falseAccept ?? []).map((falseAccept, i) => ({
    falseAccept,
    trueAccept: swept!.trueAccept[i],
    correctAccept: names ? swept!.correctAccept[i] : null,
  }));
  return {
    bursts: { authorized, unknown },
    scale,
    bins,
    stops,
    decided: ratesOf(decided),
    curve: thinned(curve),
  };
}
