// A transmitter's bursts, as a gateway stores them.
import { hash, randomUUID } from 'node:crypto';
import { InputError, rowOf, selectRows, type Matrix } from '@radioprint/core';
import { readArtifact, storeArtifact, type Database, type NewTransmitter } from '@radioprint/store';

export const LEAST_TO_ENROL = 8;
const HELD_OUT_ONE_IN = 4;
/** Enough to measure a rate to a few points. */
export const MOST_HELD_OUT = 200;

export interface Sides {
  /** What networks train on and the index holds. */
  readonly training: Matrix;
  /** What gates are set by and retrainings are judged by. */
  readonly heldOut: Matrix;
}

export function evenlySpaced(length: number, most: number): number[] {
  const count = Math.min(most, length);
  return Array.from({ length: count }, (_, i) => Math.floor((i * length) / count));
}

export const atMost = (matrix: Matrix, most: number) => selectRows(matrix, evenlySpaced(matrix.rows, most));

export const rowsBetween = ({ data, rows, cols }: Matrix, first: number, end: number): Matrix => ({
  data: data.subarray(first * cols, end * cols),
  rows: Math.min(end, rows) - first,
  cols,
});

const bytesOf = (data: Float32Array) => new Uint8Array(data.buffer, data.byteOffset, data.byteLength);

/** Copies count once: a held-out burst that was also trained on would prove nothing. */
export function divideSamples(samples: Matrix): Sides {
  const byContent = new Map<string, number>();
  for (let row = 0; row < samples.rows; row++) byContent.set(hash('sha256', bytesOf(rowOf(samples, row))), row);
  const rows = [...byContent.values()];
  if (rows.length < LEAST_TO_ENROL) {
    throw new InputError(
      `An enrolment takes at least ${LEAST_TO_ENROL} different bursts, and there are ${rows.length}. 50 or more work well.`,
    );
  }
  const isHeld = (_: number, i: number) => i % HELD_OUT_ONE_IN === HELD_OUT_ONE_IN - 1;
  const held = rows.filter(isHeld);
  const kept = new Set(evenlySpaced(held.length, MOST_HELD_OUT).map((i) => held[i]));
  const training = rows.filter((row) => !kept.has(row));
  return { training: selectRows(samples, training), heldOut: selectRows(samples, [...kept]) };
}

export async function storeSides(
  db: Database,
  transmitter: Pick<NewTransmitter, 'name' | 'role'>,
  { training, heldOut }: Sides,
): Promise<NewTransmitter> {
  return {
    ...transmitter,
    enrolment: randomUUID(),
    trainingHash: await storeArtifact(db, bytesOf(training.data)),
    heldOutHash: await storeArtifact(db, bytesOf(heldOut.data)),
    bursts: training.rows + heldOut.rows,
  };
}

export async function readBursts(db: Database, artifact: string, cols: number): Promise<Matrix> {
  // Copied, because a Buffer need not start on a multiple of four.
  const data = new Float32Array(new Uint8Array(await readArtifact(db, artifact)).buffer);
  return { data, rows: data.length / cols, cols };
}
