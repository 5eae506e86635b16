// Trained features mostly vary in few directions, and crowd closer than a signature resolves. A sketch is a member's
// offset from the centre along its group's principal axes, and last the length of what those leave out. Two vectors are
// at least as far apart as their sketches, so it rules members out and never loses one.
import { subtract } from '../search/distance.js';
import type { Shortlist } from '../search/shortlist.js';
import type { VectorStore } from '../search/vector-store.js';
import { Arena } from '../simd/arena.js';
import { BLOCK_POINTS, COORDINATES, ROUNDING, UNDERFLOW } from '../simd/kernels.js';
import type { Group } from './group.js';
import { principalAxes } from './principal-axes.js';

const AXES = COORDINATES - 1;
const SINGLE = 4;
const DOUBLE = 8;
/** As a share of an offset's length. The last coordinate is the root of a difference, and is the least exact. */
const SKETCH_ERROR = 4e-6;

/** What a group keeps of its sketches. The addresses are in the arena. */
export interface Sketch {
  readonly axes: number;
  /** With room for `room` members. The places of no member hold Infinity. */
  points: number;
  room: number;
  /** The least of each coordinate that a member has had, and then the most. */
  readonly box: Float64Array;
}

export class Sketches {
  private readonly arena = new Arena();
  /** The addresses of the vector in hand, of its coordinates, and of those in float32. */
  private readonly offset: number;
  private readonly coordinates = this.arena.take(COORDINATES * DOUBLE);
  private readonly target = this.arena.take(COORDINATES * SINGLE);
  private readonly bar = this.arena.take(4 * SINGLE);
  /** By member: its sketch's squared distance from the query's. */
  private gaps = { start: this.arena.take(SINGLE), room: 1 };
  private offsetView: Float64Array = new Float64Array(0);

  constructor(private readonly store: VectorStore) {
    this.offset = this.arena.take(store.dimensions * DOUBLE);
  }

  /** For a new group, which these slots are about to join. */
  create(slots: readonly number[], centre: Float32Array): Sketch | undefined {
    const { arena, store } = this;
    if (arena.isFull) return undefined;
    const axes = arena.take(this.axesBytes);
    const interleaved = arena.doubles.subarray(axes / DOUBLE, (axes + this.axesBytes) / DOUBLE).fill(0);
    principalAxes(store, slots, centre, AXES).forEach((axis, k) => {
      for (let i = 0; i < axis.length; i++) interleaved[i * COORDINATES + k] = axis[i];
    });
    const box = new Float64Array(2 * COORDINATES).fill(Infinity).fill(-Infinity, COORDINATES);
    return { axes, points: this.takePoints(BLOCK_POINTS), room: BLOCK_POINTS, box };
  }

  release({ axes, points, room }: Sketch): void {
    this.arena.give(axes, this.axesBytes);
    this.arena.give(points, bytesOf(room));
  }

  /** For the group's newest member. */
  add(sketch: Sketch, member: number, slot: number, centre: Float32Array): void {
    const { arena, store } = this;
    if (member === sketch.room) {
      const { points, room } = sketch;
      sketch.points = this.takePoints((sketch.room *= 2));
      arena.singles.copyWithin(sketch.points / SINGLE, points / SINGLE, (points + bytesOf(room)) / SINGLE);
      arena.give(points, bytesOf(room));
    }
    this.project(sketch, store.data, slot * store.dimensions, centre);
    const { box } = sketch;
    for (let k = 0, at = placeOf(sketch, member); k < COORDINATES; k++, at += BLOCK_POINTS) {
      const value = (arena.singles[at] = arena.doubles[this.coordinates / DOUBLE + k]);
      box[k] = Math.min(box[k], value);
      box[COORDINATES + k] = Math.max(box[COORDINATES + k], value);
    }
  }

  /** The last member takes its place. */
  remove(sketch: Sketch, member: number, last: number): void {
    const { singles } = this.arena;
    const [to, from] = [placeOf(sketch, member), placeOf(sketch, last)];
    for (let at = 0; at < COORDINATES * BLOCK_POINTS; at += BLOCK_POINTS) {
      singles[to + at] = singles[from + at];
      singles[from + at] = Infinity;
    }
  }

  /** Offers those members of a sketched group that may make the shortlist. */
  screen(group: Group, centre: Float32Array, query: Float32Array, shortlist: Shortlist): void {
    const { kernels, singles, doubles } = this.arena;
    const sketch = group.sketch!;
    const { box } = sketch;
    const slack = SKETCH_ERROR * (this.project(sketch, query, 0, centre) + group.radius);
    let outside = 0;
    for (let k = 0; k < COORDINATES; k++) {
      const value = (singles[this.target / SINGLE + k] = doubles[this.coordinates / DOUBLE + k]);
      const gap = value < box[k] ? box[k] - value : value > box[COORDINATES + k] ? value - box[COORDINATES + k] : 0;
      outside += gap * gap;
    }
    if (outside > barOf(shortlist, slack)) return;

    const { start } = this.gaps;
    const end = start + Math.ceil(group.size / BLOCK_POINTS) * BLOCK_POINTS * SINGLE;
    const bar = this.bar / SINGLE;
    singles[bar] = singles[bar + 1] = singles[bar + 2] = singles[bar + 3] = Infinity;
    kernels.pointGaps(sketch.points, this.target, start, end, this.bar);
    const least = Math.min(singles[bar], singles[bar + 1], singles[bar + 2], singles[bar + 3]);
    if (least > barOf(shortlist, slack)) return;
    // The likeliest go first, so that the bar is low for all the others.
    this.offerBetween(-1, least, end, group, shortlist, slack);
    this.offerBetween(least, Infinity, end, group, shortlist, slack);
  }

  /** Those whose gap is above `low` and up to `high`. A NaN comes of overflow, and counts as infinite. */
  private offerBetween(
    low: number,
    high: number,
    end: number,
    group: Group,
    shortlist: Shortlist,
    slack: number,
  ): void {
    const { kernels, singles } = this.arena;
    const { start } = this.gaps;
    for (let at = start; at < end; at += 4 * SINGLE) {
      singles[this.bar / SINGLE] = Math.min(high, barOf(shortlist, slack));
      const bar = singles[this.bar / SINGLE];
      at = kernels.firstWithin(at, end, this.bar) >>> 0;
      for (let member = (at - start) / SINGLE, last = Math.min(member + 4, group.size); member < last; member++) {
        const value = singles[start / SINGLE + member];
        const gap = Number.isNaN(value) ? Infinity : value;
        if (gap > low && gap <= bar) shortlist.offer(group.slots[member]);
      }
    }
  }

  private get axesBytes(): number {
    return this.store.dimensions * COORDINATES * DOUBLE;
  }

  private takePoints(room: number): number {
    const { arena, gaps } = this;
    if (room > gaps.room) {
      arena.give(gaps.start, gaps.room * SINGLE);
      this.gaps = { start: arena.take(room * SINGLE), room };
    }
    const points = arena.take(bytesOf(room));
    arena.singles.fill(Infinity, points / SINGLE, (points + bytesOf(room)) / SINGLE);
    return points;
  }

  /** Works out the coordinates of the vector that starts at `data[start]`, and returns its distance from the centre. */
  private project({ axes }: Sketch, data: Float32Array, start: number, centre: Float32Array): number {
    const { offset, coordinates } = this;
    const { kernels, doubles } = this.arena;
    // The arena's growth empties it.
    if (this.offsetView.length === 0)
      this.offsetView = doubles.subarray(offset / DOUBLE, offset / DOUBLE + centre.length);
    const energy = subtract(data, start, centre, this.offsetView);
    kernels.project(offset, offset + centre.length * DOUBLE, axes, coordinates);
    let rest = energy;
    for (let at = coordinates / DOUBLE, end = at + AXES; at < end; at++) rest -= doubles[at] * doubles[at];
    doubles[coordinates / DOUBLE + AXES] = Math.sqrt(Math.max(0, rest));
    return Math.sqrt(energy);
  }
}

const bytesOf = (members: number) => members * COORDINATES * SINGLE;

/** Of a member's first coordinate, among the arena's float32 values. */
const placeOf = ({ points }: Sketch, member: number) =>
  (points + bytesOf(member - (member % BLOCK_POINTS))) / SINGLE + (member % BLOCK_POINTS);

/** The largest squared gap between sketches that could still make the shortlist, rounding allowed for. */
function barOf(shortlist: Shortlist, slack: number): number {
  const reach = shortlist.reach() + slack;
  return Math.fround(reach * reach * (1 + 4 * COORDINATES * ROUNDING) + 2 * COORDINATES * UNDERFLOW);
}
