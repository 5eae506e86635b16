import { decodeCheckpoint, encodeCheckpoint, type Checkpoint } from './checkpoint.js';
import type { EpochRecord } from './progress.js';

/** How a caller watches, stops and resumes a training. None of it changes the result. */
export interface TrainingControl {
  /** A resumed training reports only the epochs that it ends itself. */
  readonly onEpoch?: (record: EpochRecord) => void;
  /** The share of the steps that is done, after every call of the engine: one step, or as many as take a moment. */
  readonly onProgress?: (share: number) => void;
  /** Bytes that `onCheckpoint` was given. Those of another training, or damaged ones, throw CheckpointError. */
  readonly resumeFrom?: Uint8Array;
  /** Unless set, the only checkpoint is the one that `signal` asks for. */
  readonly checkpointEverySeconds?: number;
  /** The training waits for it. */
  readonly onCheckpoint?: (bytes: Uint8Array, share: number) => void | Promise<void>;
  /** Stops the training after the call in hand, with a checkpoint, by throwing the signal's reason. */
  readonly signal?: AbortSignal;
}

interface Checkpointer {
  readonly resumed?: Checkpoint;
  /** Takes a checkpoint if one is due, and throws if the training is to stop. */
  betweenCalls(share: number, take: () => Promise<Checkpoint>): Promise<void>;
}

/** `identify` reads all the bursts, so it is left until a checkpoint needs it. */
export function checkpointer(control: TrainingControl, identify: () => string): Checkpointer {
  const { resumeFrom, checkpointEverySeconds = Infinity, onCheckpoint, signal } = control;
  let identity: string | undefined;
  let lastSaved = performance.now();
  return {
    resumed: resumeFrom && decodeCheckpoint(resumeFrom, (identity = identify())),
    async betweenCalls(share, take) {
      if (onCheckpoint && (signal?.aborted || performance.now() - lastSaved >= 1000 * checkpointEverySeconds)) {
        await onCheckpoint(encodeCheckpoint(await take(), (identity ??= identify())), share);
        lastSaved = performance.now();
      }
      signal?.throwIfAborted();
    },
  };
}
