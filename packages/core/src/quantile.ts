/** The share of its own training bursts that a class keeps, as in Huang et al. */
const TRAINING_SHARE = 0.99;

/** NumPy's `method="higher"`. */
export const quantile = (sorted: Float64Array, share: number): number => sorted[Math.ceil(share * (sorted.length - 1))];

/** A class's threshold when there is nothing but its own training scores to set it by. */
export const trainingThreshold = (sorted: Float64Array): number => quantile(sorted, TRAINING_SHARE);
