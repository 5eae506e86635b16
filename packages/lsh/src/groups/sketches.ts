// Trained features mostly vary in few directions, and crowd closer than a signature resolves. A sketch is a member's
// offset from the centre along its group's principal axes, and last the length of what those leave out. Two vectors are
// at least as far apart as their sketches, so it rules members out and never loses one.
import { withRoom } from '../arrays.js';
import { dot } from '../orthogonal.js';
import { LEAST_LENGTH, squaredDistance, subtract } from '../search/distance.js';
import type { Shortlist } from '../search/shortlist.js';
import type { VectorStore } from '../search/vector-store.js';
import type { Group } from './group.js';
import { principalAxes } from './principal-axes.js';

const COORDINATES = 16;
const AXES = COORDINATES - 1;
/** As a share of an offset's length. The last coordinate is the root of a difference, and is the least exact. */
const SKETCH_ERROR = 4e-6;

/** What a group keeps of its sketches. */
export interface Sketch {
  readonly axes: readonly Float64Array[];
  /** A row for each member. */
  points: Float32Array;
  /** The least of each coordinate that a member has had, and then the most. */
  readonly box: Float64Array;
}

export class Sketches {
  /** Of the vector in hand. */
  private readonly offset: Float64Array;
  /** By member, no more than its sketch's squared distance from the query's. */
  private gaps = new Float64Array(0);
  private readonly point = new Float32Array(COORDINATES);

  constructor(private readonly store: VectorStore) {
    this.offset = new Float64Array(store.dimensions);
  }

  /** For a new group, which these slots are about to join. */
  create(slots: readonly number[], centre: Float32Array): Sketch {
    const axes = principalAxes(this.store, slots, centre, AXES);
    const box = new Float64Array(2 * COORDINATES).fill(Infinity).fill(-Infinity, COORDINATES);
    return { axes, points: new Float32Array(slots.length * COORDINATES), box };
  }

  /** For the group's newest member. */
  add(sketch: Sketch, member: number, slot: number, centre: Float32Array): void {
    const { store, point } = this;
    const { box } = sketch;
    this.project(sketch, store.data, slot * store.dimensions, centre);
    sketch.points = withRoom(sketch.points, (member + 1) * COORDINATES);
    sketch.points.set(point, member * COORDINATES);
    for (let k = 0; k < COORDINATES; k++) {
      box[k] = Math.min(box[k], point[k]);
      box[COORDINATES + k] = Math.max(box[COORDINATES + k], point[k]);
    }
  }

  /** The last member takes its place. */
  remove({ points }: Sketch, member: number, last: number): void {
    points.copyWithin(member * COORDINATES, last * COORDINATES, (last + 1) * COORDINATES);
  }

  /** Offers those members of a sketched group that may make the shortlist. */
  screen(group: Group, centre: Float32Array, query: Float32Array, shortlist: Shortlist): void {
    const { point } = this;
    const { box, points } = group.sketch!;
    const extent = this.project(group.sketch!, query, 0, centre) + group.radius;
    // Beyond float32, sketches tell nothing.
    const slack = Math.fround(extent) < Infinity ? SKETCH_ERROR * extent + COORDINATES * LEAST_LENGTH : Infinity;
    let bar = (shortlist.reach() + slack) ** 2;
    let outside = 0;
    for (let k = 0; k < COORDINATES; k++)
      outside += Math.max(box[k] - point[k], point[k] - box[COORDINATES + k], 0) ** 2;
    if (outside > bar) return;
    // The likeliest member goes first, so that the bar is low for all the others.
    const gaps = (this.gaps = withRoom(this.gaps, group.size));
    let likeliest = -1;
    let least = bar;
    const [a, b, c] = point;
    for (let member = 0, at = 0; member < group.size; member++, at += COORDINATES) {
      // The first three axes rule out most.
      let gap = (points[at] - a) ** 2 + (points[at + 1] - b) ** 2 + (points[at + 2] - c) ** 2;
      if (gap <= least) gap = squaredDistance(points, at, point, least);
      if (gap <= least) [likeliest, least] = [member, gap];
      gaps[member] = gap;
    }
    if (likeliest >= 0) shortlist.offer(group.slots[likeliest]);
    bar = (shortlist.reach() + slack) ** 2;
    for (let member = 0; member < group.size; member++) {
      if (gaps[member] > bar || member === likeliest) continue;
      if (squaredDistance(points, member * COORDINATES, point, bar) > bar) continue;
      shortlist.offer(group.slots[member]);
      bar = (shortlist.reach() + slack) ** 2;
    }
  }

  /** Sketches the vector that starts at `data[start]`, and returns its distance from the centre. */
  private project({ axes }: Sketch, data: Float32Array, start: number, centre: Float32Array): number {
    const { offset, point } = this;
    const energy = subtract(data, start, centre, offset);
    let rest = energy;
    for (let k = 0; k < AXES; k++) {
      const along = k < axes.length ? dot(axes[k], offset) : 0;
      point[k] = along;
      rest -= along * along;
    }
    point[AXES] = Math.sqrt(Math.max(0, rest));
    return Math.sqrt(energy);
  }
}
