import type { EpochPosition } from './batches.js';

export interface EpochRecord {
  /** From 1. */
  readonly epoch: number;
  /** The mean over the epoch's steps. */
  readonly loss: number;
  /** The share of the epoch's bursts whose largest logit, with no margin, was right when they were trained on. */
  readonly accuracy: number;
  /** At the epoch's last step. */
  readonly learningRate: number;
}

/** All that a training carries from one call of its engine to the next, apart from the program's state. */
export interface Progress {
  /** The epochs that are complete. */
  readonly curve: EpochRecord[];
  /** The loss at the very first step. */
  firstLoss: number;
  /** The epoch in hand. */
  epoch: EpochPosition & { readonly totalLoss: number; readonly correct: number };
}

export const START_OF_EPOCH: Progress['epoch'] = { steps: 0, streams: [], totalLoss: 0, correct: 0 };
