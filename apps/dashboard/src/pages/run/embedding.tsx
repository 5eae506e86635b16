import type { Answer, Run } from '@radioprint/api';
import { embeddingChart, type Caption } from '@radioprint/charts';
import { useCallback } from 'react';
import { useView } from '../../address.js';
import { useRead } from '../../api.js';
import { Figure } from '../../components/figure.js';
import { Card } from '../../components/frame.js';
import { Loaded } from '../../components/states.js';

function FeatureMap({ map, authorized }: { map: Answer<'/runs/:run/embedding'>; authorized: string[] }) {
  const chartFor = useCallback(
    (caption: Caption) => {
      const points = { data: Float32Array.from(map.points), rows: map.truth.length, cols: 2 };
      const view = (title: string, labels: number[] | null) => (labels ? [{ title, authorized, points, labels }] : []);
      return embeddingChart(caption, [...view('Truth', map.truth), ...view('Decision', map.decisions)], 2);
    },
    [map, authorized],
  );
  return <Figure title="t-SNE map of the features" chartFor={chartFor} />;
}

/** The map costs the server some seconds, so it waits to be asked for. */
export function Embedding({ run }: { run: Run }) {
  const view = useView();
  const enabled = view.text('map') !== undefined;
  const map = useRead('/runs/:run/embedding', { run: run.id }, {}, { enabled });
  return (
    <Card
      title="Embedding"
      hint="t-SNE of the network’s features for up to 1,000 test bursts, drawn evenly from each label."
      actions={
        <button aria-expanded={enabled} onClick={() => view.set({ map: enabled ? undefined : 1 }, { replace: true })}>
          {enabled ? 'Hide the map' : 'Draw the map'}
        </button>
      }
    >
      {enabled && (
        <Loaded query={map} waiting="Computing the map, which takes some seconds…">
          {(data) => <FeatureMap map={data} authorized={run.roles.authorized} />}
        </Loaded>
      )}
    </Card>
  );
}
