// The sections after the header: ids (float64) and vectors (float32); for hashing, the centre (float32); for groups,
// their centres (float32), members (int32) and flatness (bytes, absent in early files). Buckets, signatures and sketches
// follow from these and the seed.
import type { StoredGroups } from '../groups/grouped-scheme.js';
import type { Layout } from '../hashing/layout.js';
import type { LshOptions } from '../options.js';
import type { StoredVectors } from '../search/vector-store.js';
import { decodeFile, encodeFile } from './container.js';

export interface StoredHashing {
  readonly options: LshOptions;
  readonly layout: Layout;
  readonly groups?: StoredGroups;
}

export interface StoredIndex {
  readonly dimensions: number;
  readonly vectors: StoredVectors;
  /** Absent for exact search. */
  readonly hashing?: StoredHashing;
}

interface Header {
  readonly dimensions: number;
  readonly nextId: number;
  /** A centre that was given as a vector is the layout's, and is left out of the options. */
  readonly hashing?: { readonly options: LshOptions; readonly layout: Omit<Layout, 'centre'> };
}

export function encodeIndex({ dimensions, vectors: { nextId, ids, data }, hashing }: StoredIndex): Uint8Array {
  if (!hashing) return encodeFile('index', { dimensions, nextId } satisfies Header, [ids, data]);
  const { centre, ...layout } = hashing.layout;
  const named = typeof hashing.options.centre === 'string' ? hashing.options.centre : undefined;
  const header: Header = { dimensions, nextId, hashing: { options: { ...hashing.options, centre: named }, layout } };
  const { groups } = hashing;
  return encodeFile('index', header, [
    ids,
    data,
    centre,
    ...(groups ? [groups.centres, groups.members, groups.flat] : []),
  ]);
}

export function decodeIndex<Index>(bytes: Uint8Array, restore: (stored: StoredIndex) => Index): Index {
  return decodeFile('index', bytes, ({ dimensions, nextId, hashing }: Header, sections) => {
    const [ids, data, centreBytes, centres, members, flat] = sections;
    const vectors = { nextId, ids: new Float64Array(ids), data: new Float32Array(data) };
    if (!hashing) return restore({ dimensions, vectors });
    const centre = new Float32Array(centreBytes);
    const options = { centre, ...hashing.options };
    const groups = { centres: new Float32Array(centres), members: new Int32Array(members), flat: new Uint8Array(flat) };
    return restore({ dimensions, vectors, hashing: { options, layout: { ...hashing.layout, centre }, groups } });
  });
}
