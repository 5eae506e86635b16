import { InputError } from '@radioprint/core';
import { toFloat32 } from '../arrays/elements.js';
import { wholeOf } from '../arrays/variable.js';
import { namedRecord, type BurstSource } from '../bursts.js';
import { readNpz } from '../formats/npy.js';
import { withScope } from '../io/bytes.js';
import { naming } from '../io/errors.js';
import type { ReadOptions } from '../options.js';

export async function openRecordings(paths: string[], options: ReadOptions = {}): Promise<BurstSource> {
  if (paths.length !== 1) throw new InputError('Give one .npz file.');
  const [origin] = paths;
  return naming(origin, () =>
    withScope(async (scope) => {
      const variables = await readNpz(scope.open(origin), scope);
      const iq = variables.find(({ name }) => name === (options.samples ?? 'iq'));
      if (iq?.kind !== 'numeric' || iq.complex || iq.columnMajor || iq.shape.length !== 3 || iq.shape[2] !== 2) {
        throw new InputError('It needs an array "iq" of shape (bursts, samples, 2).');
      }
      const columns = new Map<string, string[]>();
      for (const variable of variables) {
        if (variable.kind === 'other' || variable.shape.length !== 1 || variable.shape[0] !== iq.shape[0]) continue;
        const values = variable.kind === 'text' ? await variable.read() : await variable.read(wholeOf(variable));
        columns.set(variable.name, Array.from(values as ArrayLike<unknown>, String));
      }
      const transmitters = columns.get(options.labels ?? 'transmitter');
      if (!transmitters) throw new InputError('It needs an array "transmitter" with one value per burst.');
      columns.delete(options.labels ?? 'transmitter');
      const samples = toFloat32(await iq.read(wholeOf(iq)));
      return {
        shape: iq.shape.slice(1),
        batches: () => [{ samples, transmitters, columns: namedRecord(columns), origin }],
      };
    }),
  );
}
