import { sameList } from '../../arrays.js';
import { concat, elementwise, OUTSIDE, range, take } from '../graph/operators.js';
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

type Parts = readonly (Wire | undefined)[];

function interleave(phases: readonly number[][], parts: Parts, channels: number, batch: number): Wire {
  const takeTurns = phases.every(
    (phase, i) => phase.length === phases[0].length && phase.every((at, j) => at === j * phases.length + i),
  );
  if (takeTurns && parts.every((part) => part !== undefined)) return reshape(concat(parts, 2), [channels, -1]);
  const reached = phases.filter((_, i) => parts[i]).flat();
  const places = phases.flat().fill(reached.length);
  reached.forEach((at, place) => (places[at] = place));
  return take(concat([...parts.filter((part) => part !== undefined), filled(0, [channels, 1, batch])], 1), places, {
    axis: 1,
  });
}

function interleaved(window: Window, parts: Parts, channels: number, batch: number): Value {
  return {
    ...fromPlanes(interleave(phasesOf(window), parts, channels, batch), window, 'inputs'),
    phases: { window, parts },
  };
}

/** The sum of two input gradients with the same phases, as where a strided branch meets its shortcut: they are interleaved once. */
export function addByPhase(a: Value, b: Value): Value | undefined {
  if (!a.phases || !b.phases || !sameList(a.shape, b.shape)) return undefined;
  const [{ window, parts }, other] = [a.phases, b.phases];
  if (window.rows.stride !== other.window.rows.stride || window.columns.stride !== other.window.columns.stride)
    return undefined;
  const sums = parts.map((part, i) =>
    part && other.parts[i] ? elementwise('Add', part, other.parts[i]) : (part ?? other.parts[i]),
  );
  return interleaved(window, sums, a.shape[3], a.shape[0]);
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
  const parts = phasesOf(window).map((phase) => {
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

  return interleaved(window, parts, channels, batch);
}
