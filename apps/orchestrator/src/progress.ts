import type { Study, TaskCount } from '@radioprint/store';
import { formatDuration, note } from './output.js';

const BAR_WIDTH = 24;
const LOG_EVERY_MS = 10_000;
export const FINISHED: TaskCount['status'][] = ['succeeded', 'diverged', 'failed'];

export type Progress = ReturnType<typeof progressOf>;

export function progressOf(counts: TaskCount[]) {
  const tally = (kind?: TaskCount['kind']) => {
    const tasks = (statuses?: TaskCount['status'][]) =>
      counts
        .filter((count) => (kind ?? count.kind) === count.kind && (statuses?.includes(count.status) ?? true))
        .reduce((sum, count) => sum + count.tasks, 0);
    return {
      planned: tasks(),
      finished: tasks(FINISHED),
      succeeded: tasks(['succeeded']),
      diverged: tasks(['diverged']),
      failed: tasks(['failed']),
      running: tasks(['running']),
    };
  };
  return {
    tasks: tally(),
    trainings: tally('train'),
    runs: tally('evaluate'),
    estimatedSecondsLeft: counts.reduce((sum, count) => sum + count.estimatedSecondsLeft, 0),
  };
}

export function stateOf({ mode }: Pick<Study, 'mode'>, tasks: { active: boolean; unfinished: number; failed: number }) {
  if (tasks.unfinished === 0) return tasks.failed > 0 ? 'finished with failures' : 'finished';
  return tasks.active ? 'running' : mode === 'cancelled' ? 'cancelled' : 'paused';
}

/** Redraws one line on a terminal, and writes a line now and then to a log. */
export function progressBar(start: Progress): { show(progress: Progress): void; clear(): void } {
  const { stderr } = process;
  const startedAt = performance.now();
  let loggedAt = startedAt;
  return {
    show({ trainings, runs, estimatedSecondsLeft }) {
      // Tasks are weighted by their estimates, so that a long training counts for more than a short evaluation.
      const share = Math.max(0, 1 - estimatedSecondsLeft / start.estimatedSecondsLeft);
      const seconds = (performance.now() - startedAt) / 1000;
      const left = share > 0 && seconds > 3 ? `${formatDuration((seconds * (1 - share)) / share)} left` : 'starting';
      const bar = '█'.repeat(Math.round(share * BAR_WIDTH)).padEnd(BAR_WIDTH, '░');
      const counts = `${runs.finished}/${runs.planned} runs, ${trainings.finished}/${trainings.planned} trainings`;
      const line = `${bar} ${Math.floor(share * 100)}%  ${left}  ${counts}`;
      if (stderr.isTTY) {
        stderr.write(`\r${line.slice(0, (stderr.columns || 80) - 1)}\x1b[K`);
      } else if (performance.now() - loggedAt >= LOG_EVERY_MS) {
        loggedAt = performance.now();
        note(line);
      }
    },
    clear() {
      if (stderr.isTTY) stderr.write('\r\x1b[K');
    },
  };
}
