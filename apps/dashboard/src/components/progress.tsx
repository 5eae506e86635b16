import type { StudyStatus } from '@radioprint/api';
import { count, counted, duration } from '../format.js';

export const isFinished = ({ state }: StudyStatus) => state.startsWith('finished');

/** Milliseconds between readings of these studies' progress. */
export const paceFor = (studies: StudyStatus[]) => (studies.some(({ state }) => state === 'running') ? 1500 : 10_000);

function outlook({ state, unserved, secondsLeft }: StudyStatus): string {
  if (state !== 'running') return '';
  if (unserved.length > 0) return 'waiting for a worker';
  return secondsLeft === null ? 'starting' : `about ${duration(Math.ceil(secondsLeft))} left`;
}

export function Progress({ study }: { study: StudyStatus }) {
  const { planned, succeeded, diverged, failed } = study.runs;
  const problems = [failed > 0 && `${count(failed)} failed`, diverged > 0 && `${count(diverged)} diverged`];
  const done = `${count(succeeded)} of ${counted(planned, 'run')}`;
  const share = (runs: number) => ({ width: `${(100 * runs) / planned}%` });
  return (
    <div className="progress">
      <div
        className={study.state === 'running' ? 'track running' : 'track'}
        role="progressbar"
        aria-label={`Runs of ${study.label}`}
        aria-valuemax={planned}
        aria-valuenow={succeeded + diverged + failed}
      >
        <span className="done" style={share(succeeded)} />
        <span className="lost" style={share(diverged + failed)} />
      </div>
      <span className="faint">{[done, ...problems, outlook(study)].filter(Boolean).join(' · ')}</span>
    </div>
  );
}
