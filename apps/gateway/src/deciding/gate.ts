import { matrixFromRows } from '@radioprint/core';
import { detect, detectorSchema, fitDetector } from '@radioprint/openset';
import { asEmbeddings } from './fingerprints.js';

/**
 * A network squeezes the radios that it never saw into a few directions, where plain distances let too many strangers
 * through. So the gate follows the newcomer's own covariance. It stands on the median of its held-out bursts, which a few
 * stray samples cannot widen.
 */
const GATE = detectorSchema.parse({ kind: 'mahalanobis', shrinkage: 0.02, fence: 1.75 });

/** Whether a fingerprint is near enough to one transmitter's to be accepted as it. */
export type Gate = (fingerprint: Float32Array) => boolean;

export function fitGate(references: Float32Array[], heldOut: Float32Array[]): Gate {
  if (references.length === 0 || heldOut.length === 0) return () => false;
  const [training, held] = [references, heldOut].map((rows) => ({
    embeddings: asEmbeddings(matrixFromRows(rows)),
    labels: new Int32Array(rows.length),
  }));
  const fitted = fitDetector(GATE, training.embeddings, training.labels, { classes: 1, heldOut: held });
  return (data) => detect(fitted, asEmbeddings({ data, rows: 1, cols: data.length })).labels[0] === 0;
}
