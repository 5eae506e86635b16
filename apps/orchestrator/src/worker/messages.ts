import type { TaskResult } from '@radioprint/store';
import type { TaskSpec } from '@radioprint/study';

/** A worker gives its child all that a task needs. The child never touches the database or the queue. */
export interface TaskRequest {
  spec: TaskSpec;
  datasetPath: string;
  /** The input task's model, for any task but a training. */
  weights?: { hash: string; bytes: Uint8Array };
}

export type ChildMessage = { progress: number } | { result: TaskResult } | { error: string };
