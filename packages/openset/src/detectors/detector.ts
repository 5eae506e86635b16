import type { Matrix } from '@radioprint/core';
import type { Alignment } from '../calibration/thresholds.js';
import type { Detections } from '../detections.js';

/** What a network gives for a set of bursts, one row each. */
export interface Embeddings {
  readonly features: Matrix;
  /** From the closed-set head, with no margin: s·cos θ under an angular loss. */
  readonly logits: Matrix;
  /** From the one-vs-all head, joint or frozen. Only the `ova` detector needs them. */
  readonly ovaLogits?: Matrix;
}

export interface DetectorContext {
  readonly classes: number;
  /** The s of an angular loss; absent for softmax. */
  readonly angularScale?: number;
  /** The loss, if it learned from known outliers. Only the `head` detector needs it. */
  readonly blocks?: 'disc' | 'dclass' | 'ova';
  /** Bursts that the network did not train on. Only `falseRejectRate` and `fence` need them. */
  readonly heldOut?: { readonly embeddings: Embeddings; readonly labels: Int32Array };
}

/** `Fitted` is plain data that survives JSON exactly. */
export interface Detector<Settings, Fitted extends { kind: string; warnings: string[] }> {
  fit(settings: Settings, train: Embeddings, labels: Int32Array, context: DetectorContext): Fitted;
  detect(fitted: Fitted, test: Embeddings): Detections;
  /** For its own training bursts, where `detect` would compare each with itself. */
  detectTraining?(fitted: Fitted, train: Embeddings): Detections;
  /** True if it only names and scores, and leaves the decision to thresholds on the score. */
  readonly needsThresholds?: boolean;
  /** True if a burst that it rejects stays rejected, whatever the thresholds say. */
  readonly rejectionsStand?: boolean;
  alignment(fitted: Fitted): Alignment;
}
