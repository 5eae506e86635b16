import { checkLabels } from '../detections.js';

/** Counts of bursts, with a row for each true label and a column for each decision. Unknown is last in both. */
export function confusionMatrix(truth: ArrayLike<number>, labels: ArrayLike<number>, classes: number): number[][] {
  checkLabels('truth', truth, truth.length, classes);
  checkLabels('labels', labels, truth.length, classes);
  const counts = Array.from({ length: classes + 1 }, () => new Array<number>(classes + 1).fill(0));
  for (let i = 0; i < truth.length; i++) counts[truth[i]][labels[i]]++;
  return counts;
}
