import { matrixFromRows, meanOf } from '@radioprint/core';
import { detect, detectorSchema, fitDetector } from '@radioprint/openset';
import { asEmbeddings } from './fingerprints.js';

/** It stands on the median of the held-out bursts, which a few strays among them cannot move. */
const GATE = detectorSchema.parse({ kind: 'mahalanobis', shrinkage: 0.02, fence: 1.75 });
/** The references that are furthest from the mean must show that they belong. */
const SUSPECT_SHARE = 0.1;
const LEAST_SUSPECTS = 2;

/** Whether a fingerprint is near enough to one transmitter's to be accepted as it. */
export type Gate = (fingerprint: Float32Array) => boolean;

/**
 * A network squeezes the radios that it never saw into a few directions, where plain distances let too many strangers
 * through. So the fence follows the newcomer's own covariance.
 */
function fitFence(references: Float32Array[], heldOut: Float32Array[]): Gate {
  const [training, held] = [references, heldOut].map((rows) => ({
    embeddings: asEmbeddings(matrixFromRows(rows)),
    labels: new Int32Array(rows.length),
  }));
  const fitted = fitDetector(GATE, training.embeddings, training.labels, { classes: 1, heldOut: held });
  return (data) => detect(fitted, asEmbeddings({ data, rows: 1, cols: data.length })).labels[0] === 0;
}

/** The rows are unit vectors, so the nearest have the largest products. */
function nearestFirst(rows: Float32Array[], centre: Float64Array): Float32Array[] {
  return rows
    .map((row) => ({ row, product: row.reduce((sum, value, i) => sum + value * centre[i], 0) }))
    .sort((a, b) => b.product - a.product)
    .map(({ row }) => row);
}

/**
 * One burst of another radio among n references stretches the covariance until that radio is only √n away, which is
 * inside the fence. So a suspect counts only if it passes a fence that was fitted without the suspects.
 */
export function fitGate(references: Float32Array[], heldOut: Float32Array[]): Gate {
  if (references.length <= LEAST_SUSPECTS || heldOut.length === 0) return () => false;
  const core = nearestFirst(references, meanOf(references));
  const suspects = core.splice(-Math.max(LEAST_SUSPECTS, Math.ceil(SUSPECT_SHARE * core.length)));
  // The median of two is no defence against a stray.
  const held = heldOut.length > 2 ? heldOut : nearestFirst(heldOut, meanOf(core)).slice(0, 1);
  return fitFence([...core, ...suspects.filter(fitFence(core, held))], held);
}
