import { axisTitle, metricTitle } from '@radioprint/charts';
import { Picker } from '../../components/controls.js';
import { useOutline, useSelection, type StudyProps } from './selection.js';

/** A comparison is of one metric unless more are chosen, because each further one weakens its corrected tests. */
const usualMetrics = (headline: string[], isComparison: boolean) =>
  isComparison ? [headline.includes('accuracy') ? 'accuracy' : 'f1'] : headline;

export function Filters({ study, isComparison }: StudyProps & { isComparison: boolean }) {
  const { view, selection } = useSelection();
  const { where, metrics } = selection;
  const { data: outline, isPending } = useOutline(study);
  const isOn = (path: string) => (term: string) => term.startsWith(`${path}=`);
  // What was chosen within the old selection may not be in the new one.
  const afresh = { sort: undefined, cell: undefined };
  const keep = (path: string, values: string[]) =>
    view.set({
      ...afresh,
      where: [...where.filter((term) => !isOn(path)(term)), ...values.map((value) => `${path}=${value}`)],
    });
  return (
    <div className="row filters" role="group" aria-label="Filters" aria-busy={isPending}>
      {outline && (
        <Picker
          label="Metrics"
          choices={outline.metrics.map((name) => ({ value: name, label: metricTitle(name) }))}
          value={
            metrics === 'all'
              ? outline.metrics
              : (metrics?.split(',') ?? usualMetrics(outline.headlineMetrics, isComparison))
          }
          onChange={(names) => view.set({ ...afresh, metrics: names.join() })}
        />
      )}
      {outline?.axes
        .filter((axis) => axis.count > 1)
        .map(({ path, values }) => (
          <Picker
            key={path}
            label={axisTitle(path)}
            none="All"
            choices={values.map(({ text, label }) => ({ value: text, label }))}
            value={where.filter(isOn(path)).map((term) => term.slice(path.length + 1))}
            onChange={(chosen) => keep(path, chosen)}
          />
        ))}
      {(where.length > 0 || metrics) && (
        <button className="plain" onClick={() => view.set({ ...afresh, where: [], metrics: undefined })}>
          Clear
        </button>
      )}
    </div>
  );
}
