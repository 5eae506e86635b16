import { InputError, nearestName, Random } from '@radioprint/core';
import { changesSet } from './change.js';
import type { SplitSettings } from './split-settings.js';

/** Who plays which part in one repeat. No transmitter has two. */
export interface Roles {
  /** In label order. */
  readonly authorized: string[];
  readonly unknown: string[];
  readonly knownOutliers: string[];
  readonly validationUnknowns: string[];
  /** With a change of the set, `authorized` is what it becomes, and ends with these. */
  readonly added?: string[];
  /** Authorized at first, and then tested as unknown. */
  readonly revoked?: string[];
}

type Role = Exclude<keyof Roles, 'revoked'>;

/** The roles in which the network is first trained. */
export function rolesBefore({ added = [], revoked = [], authorized, ...others }: Roles): Roles {
  return { authorized: [...revoked, ...authorized.slice(0, authorized.length - added.length)], ...others };
}

/** A count is drawn, like an authorized set: it takes the start of `permutation`. */
function revokeFrom(authorized: string[], { revoked: request, ...split }: SplitSettings, permutation: string[]) {
  if (request === undefined) return { revoked: [], kept: authorized };
  if (typeof request === 'number') {
    const members = new Set(authorized);
    // Every count then starts from the same labels, and so from the same training.
    const drawn = permutation.filter((name) => members.has(name));
    return { revoked: drawn.slice(0, request), kept: drawn.slice(request) };
  }
  const undrawn = request.names.find((name) => !authorized.includes(name) && permutation.includes(name));
  if (undrawn !== undefined && typeof split.authorized === 'number') {
    throw new InputError(
      `split.revoked names "${undrawn}", but each repeat draws its own authorized transmitters, and one is without it. ` +
        'Name those in split.authorized too, or give split.revoked as a count.',
    );
  }
  checkNames('split.revoked', request.names, authorized, 'the authorized transmitters');
  const isRevoked = (name: string) => request.names.includes(name);
  return { revoked: authorized.filter(isRevoked), kept: authorized.filter((name) => !isRevoked(name)) };
}

function changed({ added, ...roles }: Roles & { added: string[] }, split: SplitSettings, permutation: string[]): Roles {
  if (!changesSet(split)) return roles;
  const { revoked, kept } = revokeFrom(roles.authorized, split, permutation);
  if (kept.length === 0 || kept.length + added.length < 2) {
    throw new InputError(
      `split.revoked leaves ${kept.length} of the ${roles.authorized.length} authorized transmitters. ` +
        'At least one must stay, and two with those added.',
    );
  }
  return { ...roles, authorized: [...kept, ...added], added, revoked };
}

/** Throws unless each of `names` is one of `known`, which `what` describes. */
export function checkNames(field: string, names: readonly string[], known: readonly string[], what: string): void {
  const knownSet = new Set(known);
  const stranger = names.find((name) => !knownSet.has(name));
  if (stranger === undefined) return;
  const listed = known.slice(0, 20).join(', ') + (known.length > 20 ? ', …' : '');
  throw new InputError(
    `${field} names "${stranger}", which is not among ${what} (${listed}). Did you mean "${nearestName(stranger, known)}"?`,
  );
}

/** The transmitters in play, in the dataset's order. */
export function transmitterPool(transmitters: readonly string[], split: SplitSettings): readonly string[] {
  if (!split.transmitters) return transmitters;
  checkNames('split.transmitters', split.transmitters, transmitters, "the dataset's transmitters");
  const chosen = new Set(split.transmitters);
  return transmitters.filter((name) => chosen.has(name));
}

function requestsOf({ authorized, leaveOut, unknown, knownOutliers = 0, validationUnknowns = 0 }: SplitSettings) {
  if (leaveOut !== undefined) {
    if (unknown !== undefined)
      throw new InputError('split.leaveOut names the unknown transmitter. Remove split.unknown.');
    return { authorized: authorized ?? 'all', unknown: { names: [leaveOut] }, knownOutliers, validationUnknowns };
  }
  if (authorized === undefined) {
    throw new InputError(
      'split.authorized is missing: give a count, "all" or { names: [...] }, or use split.leaveOut.',
    );
  }
  return { authorized, unknown, knownOutliers, validationUnknowns };
}

/**
 * The authorized set is the start of one permutation of the sorted names, drawn from seed and repeat alone, so a larger
 * set contains a smaller one. Added transmitters come next. Other counted roles are taken from its end, so they stay the same as that set grows.
 */
export function drawRoles(transmitters: readonly string[], split: SplitSettings, seed: number, repeat: number): Roles {
  const pool = transmitterPool(transmitters, split);
  const requests = { ...requestsOf(split), added: split.added };
  const roles: Record<Role, string[]> = {
    authorized: [],
    unknown: [],
    knownOutliers: [],
    validationUnknowns: [],
    added: [],
  };
  const permutation = new Random([seed, repeat, 'authorized']).shuffle([...pool]);
  const free = new Set(permutation);
  const assign = (role: Role, names: readonly string[]) => {
    for (const name of names) {
      if (!free.delete(name)) throw new InputError(`split gives "${name}" two parts. Remove it from split.${role}.`);
      roles[role].push(name);
    }
  };
  const inPoolOrder = (names: ReadonlySet<string>) => pool.filter((name) => names.has(name));

  const order = ['knownOutliers', 'validationUnknowns', 'unknown', 'authorized', 'added'] as const;
  for (const role of order) {
    const request = requests[role];
    if (typeof request !== 'object') continue;
    const field = role === 'unknown' && split.leaveOut ? 'leaveOut' : role;
    checkNames(`split.${field}`, request.names, pool, 'the transmitters');
    assign(role, inPoolOrder(new Set(request.names)));
  }
  for (const role of order) {
    const count = requests[role];
    if (typeof count !== 'number' || count === 0) continue;
    const isFromStart = role === 'authorized' || role === 'added';
    const spare = isFromStart && requests.unknown === undefined ? 1 : 0;
    if (count + spare > free.size) {
      const left = free.size < pool.length ? `, of which ${free.size} have no other part` : '';
      const all = role === 'authorized' ? ', or "all"' : '';
      const fix =
        spare && free.size > 0 ? `${free.size - 1} or fewer, which leaves one unknown${all}` : `${free.size} or fewer`;
      throw new InputError(`split.${role} is ${count}, but there are ${pool.length} transmitters${left}. Use ${fix}.`);
    }
    assign(role, isFromStart ? [...free].slice(0, count) : [...free].slice(free.size - count));
  }
  if (requests.authorized === 'all') assign('authorized', inPoolOrder(free));
  if (requests.unknown === undefined) assign('unknown', inPoolOrder(free));

  if (roles.authorized.length < 2) {
    throw new InputError(
      `split.authorized leaves ${roles.authorized.length} transmitters, and a network needs at least 2.`,
    );
  }
  return changed(roles, split, permutation);
}
