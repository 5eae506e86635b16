import { decodeTrainedRun, type TrainedRun } from '@radioprint/pipeline';
import { findFinishedRun, readModelFiles, type Database } from '@radioprint/store';
import type { TaskSpec } from '@radioprint/study';

export async function loadRun(db: Database, id: string): Promise<TrainedRun & { id: string }> {
  const run = await findFinishedRun(db, id);
  const { input } = (run.evaluation.spec as unknown as TaskSpec).recipe;
  return { id: run.id, ...decodeTrainedRun(input, await readModelFiles(db, run)) };
}
