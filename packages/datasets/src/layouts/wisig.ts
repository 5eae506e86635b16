import { InputError } from '@radioprint/core';
import { isReal, readAsText } from '../arrays/lists.js';
import { describeVariable, type Variable } from '../arrays/variable.js';
import { arrayStacks } from '../import/array-stack.js';
import type { ReadContext, Recording, Stack } from '../import/recording.js';

// WiSig's compact sets (Hanna et al., IEEE Access 2022): data[tx][rx][day][equalized] is an array (signals, 256, 2).
const LISTS = ['tx_list', 'rx_list', 'capture_date_list', 'equalized_list'];
const LEAF = /^data\.(\d+)\.(\d+)\.(\d+)\.(\d+)$/;
const WANTED = { no: ['0'], yes: ['1'], both: ['0', '1'] };

export async function readWisig(
  variables: readonly Variable[],
  { equalized = 'both' }: ReadContext,
): Promise<Recording | undefined> {
  const found = LISTS.map((list) => variables.find(({ name }) => name === list));
  if (found.slice(0, 3).some((list) => !list)) return undefined;
  const leaves = variables.filter(({ name }) => LEAF.test(name));
  if (leaves.length === 0 && variables.some(({ name }) => name.startsWith('mat_date'))) {
    throw new InputError(
      "It holds no I/Q: it is WiSig's index of signal counts. Import a compact set, such as ManySig.pkl.",
    );
  }
  if (leaves.length === 0) return undefined;
  const lists = await Promise.all(found.map(async (list) => (list && isReal(list) ? readAsText(list) : ['0', '1'])));

  const stacks = leaves.flatMap((leaf): Stack[] => {
    if (leaf.shape[0] === 0) return [];
    const indices = leaf.name.split('.').slice(1);
    const labels = indices.map((index, level) => lists[level][Number(index)] as string | undefined);
    if (
      leaf.kind !== 'numeric' ||
      leaf.complex ||
      leaf.shape.length !== 3 ||
      leaf.shape[2] !== 2 ||
      labels.includes(undefined)
    ) {
      throw new InputError(
        `It looks like WiSig, but ${describeVariable(leaf)} is not (signals, samples, 2) or has no label. Give --samples.`,
      );
    }
    const [transmitters, receiver, day, version] = labels as string[];
    if (!WANTED[equalized].includes(version)) return [];
    const columns = new Map(Object.entries({ receiver, day, equalized: version }));
    return [
      { ...arrayStacks(leaf, ['burst', 'sample', 'iq'])[0], transmitters, columns, group: indices.slice(0, 3).join() },
    ];
  });

  // A packet's two copies are not at the same row, so only whole captures can be kept together.
  const paired = new Set(stacks.map(({ columns }) => columns.get('equalized'))).size > 1;
  const pairing =
    'Each packet is there raw and equalised, so a split keeps each capture (transmitter, receiver and day) on one side. ' +
    "For the authors' protocol, import one version with --equalized no or yes.";
  return {
    stacks: paired ? stacks : stacks.map((stack) => ({ ...stack, group: undefined })),
    sampleRate: 25e6,
    notes: ["Read in WiSig's layout.", ...(paired ? [pairing] : [])],
    accepts: ['equalized'],
  };
}
