import type { OpenWork } from '@radioprint/store';

type Work = Pick<OpenWork, 'studyId' | 'priority' | 'queue' | 'seconds' | 'longestSeconds'>;

/** One worker's part in a queue. `slowness` is its measured time over the estimate. */
export interface Capacity {
  queue: string;
  slots: number;
  slowness: number;
}

const sum = (values: number[]) => values.reduce((total, value) => total + value, 0);

/**
 * When a study should finish, among the unfinished `work` of all active studies. A higher priority goes first and equal
 * ones take turns, so a rival adds at most as much as the study has left itself. Null if a queue of it has no worker.
 */
export function secondsLeft(studyId: number, work: readonly Work[], capacities: readonly Capacity[]): number | null {
  const own = Map.groupBy(
    work.filter((group) => group.studyId === studyId),
    (group) => group.queue,
  );
  let latest = 0;
  for (const [queue, groups] of own) {
    const servers = capacities.filter((capacity) => capacity.queue === queue && capacity.slots > 0);
    if (servers.length === 0) return null;
    const [{ priority }] = groups;
    const mine = sum(groups.map((group) => group.seconds));
    const rivals = Map.groupBy(
      work.filter((group) => group.queue === queue && group.priority >= priority),
      (group) => group.studyId,
    );
    const shares = [...rivals.values()].map((rival) =>
      Math.min(sum(rival.map((group) => group.seconds)), rival[0].priority > priority ? Infinity : mine),
    );
    const speed = sum(servers.map(({ slots, slowness }) => slots / slowness));
    // Idle slots do not speed up the last task.
    const longest = Math.max(...groups.map((group) => group.longestSeconds));
    latest = Math.max(latest, sum(shares) / speed, (longest * sum(servers.map(({ slots }) => slots))) / speed);
  }
  return latest;
}
