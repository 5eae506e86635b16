import { selectRows } from '@radioprint/core';
import { mapRecord } from '../bursts.js';
import type { Piece } from './cut.js';

/** The bursts of `piece` for which `keeps`, called once for each in order, is true. */
export function filterPiece(piece: Piece, keeps: (transmitter: string) => boolean): Piece {
  const rows = piece.transmitters.flatMap((transmitter, row) => (keeps(transmitter) ? [row] : []));
  if (rows.length === piece.transmitters.length) return piece;
  const pick = (values: string[]) => rows.map((row) => values[row]);
  const read = async () => {
    const data = await piece.read();
    return selectRows({ data, rows: piece.transmitters.length, cols: data.length / piece.transmitters.length }, rows)
      .data;
  };
  return { transmitters: pick(piece.transmitters), columns: mapRecord(piece.columns, pick), read };
}

export class Tally extends Map<string, number> {
  /** Counts one more, and returns the new count. */
  add(name: string): number {
    const count = (this.get(name) ?? 0) + 1;
    this.set(name, count);
    return count;
  }
}
