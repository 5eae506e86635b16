import jStat from 'jstat';
import { summarize, type Summary } from './statistics.js';

export interface PairedTest extends Summary {
  /** Two-sided p-values. Null when the test is undefined: too few pairs, or no difference at all. */
  tP: number | null;
  wilcoxonP: number | null;
}

// SciPy's limits for the exact distribution: 50 pairs, or 13 when there are ties or zeros.
const EXACT_PAIRS = 50;
const EXACT_PAIRS_WITH_TIES = 13;

function pairedTP({ n, mean, std }: Summary): number | null {
  if (mean === null || std === null || (mean === 0 && std === 0)) return null;
  const tSquared = (n * mean ** 2) / std ** 2;
  return jStat.ibeta((n - 1) / (n - 1 + tSquared), (n - 1) / 2, 0.5);
}

/** Twice the ranks of sorted values, with ties averaged. Doubling keeps them whole. */
function doubledRanks(sorted: number[]): number[] {
  const ranks = new Array<number>(sorted.length);
  for (let start = 0, end = 0; start < sorted.length; start = end) {
    while (sorted[end] === sorted[start]) end++;
    ranks.fill(start + end + 1, start, end);
  }
  return ranks;
}

/** The signed-rank test. Zero differences are dropped, as Wilcoxon did. */
function wilcoxonP(differences: readonly number[]): number | null {
  const signed = differences.filter((difference) => difference !== 0).sort((a, b) => Math.abs(a) - Math.abs(b));
  if (signed.length === 0) return null;
  const ranks = doubledRanks(signed.map(Math.abs));
  const total = signed.length * (signed.length + 1);
  const positive = ranks.reduce((sum, rank, i) => sum + (signed[i] > 0 ? rank : 0), 0);
  const smaller = Math.min(positive, total - positive);

  const hasTies = new Set(ranks).size < differences.length;
  if (differences.length > (hasTies ? EXACT_PAIRS_WITH_TIES : EXACT_PAIRS)) {
    const deviation = Math.sqrt(ranks.reduce((sum, rank) => sum + rank ** 2, 0) / 4);
    return 2 * jStat.normal.cdf(smaller, total / 2, deviation);
  }
  // ways[s] is the number of choices of signs whose positive ranks sum to s.
  const ways = new Float64Array(smaller + 1).fill(1, 0, 1);
  for (const rank of ranks) for (let sum = smaller; sum >= rank; sum--) ways[sum] += ways[sum - rank];
  return Math.min(1, (2 * ways.reduce((sum, count) => sum + count)) / 2 ** signed.length);
}

/** Tests whether differences, one per shared repeat, are centred on zero. */
export function pairedTest(differences: readonly number[]): PairedTest {
  const summary = summarize(differences, 'no repeat has this metric on both sides');
  return { ...summary, tP: pairedTP(summary), wilcoxonP: wilcoxonP(differences) };
}

/** Holm's step-down correction. A null p-value stays null, and does not count as a test. */
export function holm(pValues: readonly (number | null)[]): (number | null)[] {
  const tests = pValues.flatMap((p, index) => (p === null ? [] : [{ p, index }])).sort((a, b) => a.p - b.p);
  const adjusted = [...pValues];
  let highest = 0;
  tests.forEach(({ p, index }, rank) => {
    adjusted[index] = highest = Math.min(1, Math.max(highest, p * (tests.length - rank)));
  });
  return adjusted;
}

/** The fewest pairs with which one of `tests` Wilcoxon tests can fall below `level` after Holm's correction. */
export function pairsNeeded(tests: number, level: number): number {
  // With every sign alike, p = 2 / 2^pairs.
  return Math.floor(Math.log2((2 * tests) / level)) + 1;
}
