import type { StudyStatus } from '@radioprint/api';
import { useView } from '../../address.js';
import { useRead } from '../../api.js';

export interface StudyProps {
  study: StudyStatus;
}

const REFRESH_MS = 3000;

/** Results are read again while the study runs, and once more when it stops. */
export const following = ({ state }: StudyStatus) => ({ version: state, every: state === 'running' && REFRESH_MS });

/** A study's metrics depend on what its runs have measured. */
export const useOutline = ({ label, runs }: StudyStatus) =>
  useRead('/studies/:study/outline', { study: label }, {}, { version: runs.succeeded > 0 });

/** The cells and metrics that every view of a study shares, and the spread that is shown. */
export function useSelection() {
  const view = useView();
  const error = view.oneOf('error', ['std', 'ci95']) ?? 'std';
  return { view, error, selection: { where: view.all('where'), metrics: view.text('metrics') } };
}
