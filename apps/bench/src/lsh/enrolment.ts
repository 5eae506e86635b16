import { rowOf, selectRows, type Matrix } from '@radioprint/core';
import { Authenticator } from '@radioprint/lsh';
import { cpuTimed, interleave, type Measurement } from '../benchmark.js';
import { simulated } from './workloads.js';

const [FITTED, ENROLLED] = [25, 5];
const SHAPES = [
  { dimensions: 1024, each: 50 },
  { dimensions: 2048, each: 300 },
];

/** Non-negative, as a ReLU leaves them. */
function transmitter(k: number, each: number, dimensions: number): Matrix {
  const { fingerprints } = simulated(1, each, dimensions, 0, k);
  return { ...fingerprints, data: fingerprints.data.map((value) => Math.max(0, value)) };
}

/** The plain scheme on long fingerprints, with and without PCA. The result is the dearest enrolment of a fingerprint. */
export async function timeEnrolment(): Promise<Measurement> {
  const details: Record<string, number> = {};
  let worst = 0;
  for (const { dimensions, each } of SHAPES) {
    const drawn = Array.from({ length: FITTED + ENROLLED }, (_, k) => transmitter(k, each + 1, dimensions));
    const queries = drawn.map((matrix) => rowOf(matrix, each));
    const firstRows = Array.from({ length: each }, (_, row) => row);
    const all = drawn.map((matrix) => selectRows(matrix, firstRows));
    const authorized = Object.fromEntries(all.slice(0, FITTED).entries());
    for (const reduced of [undefined, 32]) {
      let authenticator!: Authenticator;
      const options = { index: { tables: 10, bits: 10 }, dimensions: reduced };
      const fitMs = cpuTimed(() => (authenticator = Authenticator.fit({ authorized }, options)));
      const enrol = () => {
        const ms = cpuTimed(() => all.slice(FITTED).forEach((matrix, k) => authenticator.enrol(`new ${k}`, matrix)));
        for (let k = 0; k < ENROLLED; k++) authenticator.forget(`new ${k}`);
        return (1000 * ms) / (ENROLLED * each);
      };
      const repeated = Array.from({ length: 10 }, () => queries.slice(0, FITTED)).flat();
      const decide = () =>
        (1000 * cpuTimed(() => repeated.map((row) => authenticator.authenticate(row)))) / repeated.length;
      const times = await interleave({ enrol, decide }, { rounds: 5 });
      const name = `${each} × ${dimensions}${reduced ? ` to ${reduced}` : ''}`;
      details[`${name}: fit, ms`] = fitMs;
      details[`${name}: enrol, µs`] = times.enrol;
      details[`${name}: authenticate, µs`] = times.decide;
      worst = Math.max(worst, times.enrol);
    }
  }
  return { ours: worst, unit: 'µs', details };
}
