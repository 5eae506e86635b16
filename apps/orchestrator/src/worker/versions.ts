import { pendingQueues } from '@radioprint/store';
import { queueOf } from '@radioprint/study';
import type { WorkerContext } from './context.js';
import { repeat } from './waiting.js';

const versionOf = (queue: string) => Number(/-v(\d+)$/.exec(queue)?.[1]);

/** Tasks of another computation version go to queues that this worker never hears of, so it must say why it idles. */
export function watchVersions({ db, settings, log, onTrouble, stopping }: WorkerContext): Promise<void> {
  const ours = versionOf(queueOf('onnx'));
  const told = new Set([ours]);
  async function check(): Promise<void> {
    for (const { queue } of await pendingQueues(db)) {
      const theirs = versionOf(queue);
      if (told.has(theirs)) continue;
      told.add(theirs);
      const remedy = theirs > ours ? 'Upgrade this worker.' : 'Submit their study again, or start an older worker.';
      log.warn(
        { event: 'version mismatch', queue },
        `Tasks of computation version ${theirs} are waiting. This worker computes version ${ours}, whose results differ, ` +
          `so it takes none of them. ${remedy}`,
      );
    }
  }
  return repeat({ seconds: settings.lease, signal: stopping }, () => check().catch(onTrouble));
}
