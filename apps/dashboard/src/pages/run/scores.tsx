import type { Run, Scores as Sweep } from '@radioprint/api';
import { scoreChart, THRESHOLD_STOP, type Caption } from '@radioprint/charts';
import { useCallback, useState } from 'react';
import { useView } from '../../address.js';
import { useRead } from '../../api.js';
import { Figure } from '../../components/figure.js';
import { Card, Headings, Notes, Table } from '../../components/frame.js';
import { Loaded } from '../../components/states.js';
import { count, percent } from '../../format.js';

type Rates = Sweep['decided'];

function nearestStop({ stops, decided }: Sweep): number {
  const gaps = stops.map(
    (stop) => Math.abs(stop.falseAccept - decided.falseAccept) + Math.abs(stop.trueAccept - decided.trueAccept),
  );
  return gaps.indexOf(Math.min(...gaps));
}

function Threshold({ sweep }: { sweep: Sweep }) {
  const { stops, decided, bursts } = sweep;
  const view = useView();
  // Browsers limit how often an address may change, so it follows only when the slider is let go.
  const [held, setHeld] = useState<number>();
  const stop = Math.min(stops.length - 1, held ?? view.count('stop') ?? nearestStop(sweep));
  function release(): void {
    if (held !== undefined) view.set({ stop: held }, { replace: true });
    setHeld(undefined);
  }
  const chartFor = useCallback((caption: Caption) => scoreChart(caption, sweep), [sweep]);
  const threshold = stops[stop].threshold.toPrecision(4);
  const ratesRow = (name: string, { falseAccept, trueAccept, correctAccept }: Rates) => (
    <tr>
      <th scope="row">{name}</th>
      <td className="number">{bursts.unknown > 0 ? percent(falseAccept) : 'n/a'}</td>
      <td className="number">{percent(1 - trueAccept)}</td>
      <td className="number">{correctAccept === null ? 'n/a' : percent(correctAccept)}</td>
    </tr>
  );
  return (
    <>
      <Figure title="Score histograms, ROC and OSCR" chartFor={chartFor} signals={{ [THRESHOLD_STOP]: stop }} />
      <div className="columns threshold">
        <label>
          <span>
            Accept scores up to <strong>{threshold}</strong>
          </span>
          <input
            type="range"
            aria-label="Threshold"
            aria-valuetext={threshold}
            max={stops.length - 1}
            value={stop}
            onChange={({ target }) => setHeld(target.valueAsNumber)}
            onPointerUp={release}
            onKeyUp={release}
            onBlur={release}
          />
        </label>
        <Table name="Error rates">
          <Headings names={['Decided by', ['False accepts'], ['False rejects'], ['Rightly named']]} />
          <tbody>
            {ratesRow('● This threshold', stops[stop])}
            {ratesRow('◇ The detector', decided)}
          </tbody>
        </Table>
      </div>
      <Notes
        notes={[
          `${count(bursts.authorized)} authorized and ${count(bursts.unknown)} unknown test bursts.`,
          'The outermost bars also hold the scores beyond them.',
          'A threshold that is chosen on test bursts flatters: report the detector’s own.',
        ]}
      />
    </>
  );
}

export const Scores = ({ run }: { run: Run }) => (
  <Card title="Scores and threshold" hint="Move the threshold to trade false accepts for false rejects.">
    <Loaded query={useRead('/runs/:run/scores', { run: run.id })} waiting="Reading the scores…">
      {(sweep) => <Threshold sweep={sweep} />}
    </Loaded>
  </Card>
);
