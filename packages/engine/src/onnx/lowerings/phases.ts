import { concat, OUTSIDE, range, take } from '../graph/operators.js';
import { filled, reshape, type Wire } from '../graph/wire.js';
import type { Value } from '../value.js';
import { fromPlanes, outputsByTap, type TapTable, type Window } from './window.js';

/** Input positions by their remainder under the strides. */
function phasesOf({ rows, columns }: Window): number[][] {
  const phases = range(rows.stride * columns.stride).map((): number[] => []);
  for (const at of range(rows.inputs * columns.inputs)) {
    const [row, column] = [Math.floor(at / columns.inputs), at % columns.inputs];
    phases[(row % rows.stride) * columns.stride + (column % columns.stride)].push(at);
  }
  return phases.filter((phase) => phase.length > 0);
}

/**
 * Builds the input gradient of a strided window. Each phase of the input is reached by only a few taps, so it is
 * computed by itself, and the phases are then interleaved. `compute` gets those taps, with the output that reads each
 * of the phase's positions through each, and gives the phase's planes.
 */
export function gradientByPhase(
  window: Window,
  channels: number,
  batch: number,
  compute: (taps: number[], table: TapTable) => Wire,
): Value {
  const table = outputsByTap(window);
  const phases = phasesOf(window);
  const parts = phases.map((phase) => {
    const taps = range(table.length).filter((tap) => phase.some((at) => table[tap][at] !== OUTSIDE));
    return taps.length === 0
      ? undefined
      : reshape(
          compute(
            taps,
            taps.map((tap) => phase.map((at) => table[tap][at])),
          ),
          [channels, -1, batch],
        );
  });

  const takeTurns = phases.every(
    (phase, i) => phase.length === phases[0].length && phase.every((at, j) => at === j * phases.length + i),
  );
  if (takeTurns && parts.every((part) => part !== undefined)) {
    return fromPlanes(reshape(concat(parts, 2), [channels, -1]), window, 'inputs');
  }
  const reached = phases.filter((_, i) => parts[i]).flat();
  const places = table[0].map(() => reached.length);
  reached.forEach((at, place) => (places[at] = place));
  const joined = concat([...parts.filter((part) => part !== undefined), filled(0, [channels, 1, batch])], 1);
  return fromPlanes(take(joined, places, { axis: 1 }), window, 'inputs');
}
