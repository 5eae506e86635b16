// Query-directed multi-probe (Lv et al. 2007). A probe flips some bits of one table's code, and costs the sum of the
// query's distances to those planes. Costs are rounded to whole numbers, so a list for each cost replaces sort and heap.
//
// Single flips come up in order of cost, which ranks each table's planes. Every other set of flips is reached exactly
// once, by adding the plane of rank 0 or by moving the lowest flip up a rank, and neither lowers the cost.
import { withRoom } from '../arrays.js';
import type { Hyperplanes } from './hyperplanes.js';

/** The cost of a plane that is one standard deviation of the query's margins away. */
export const COST_PER_DEVIATION = 16;
export const HIGHEST_PLANE_COST = 63;
const NONE = -1;

// A node is a set of flips: the next node of its cost, its table and code, and the ranks of its two lowest flips.
const NODE = 5;
const TABLE = 1;
const CODE = 2;
const LOWEST = 3;
const SECOND_LOWEST = 4;

/** The buckets other than its own for the vector that `planes` last projected, cheapest first. */
export class ProbeSequence {
  /** Of the probe that `advance` came to. */
  table = 0;
  code = 0;
  cost = 0;
  /** By plane. */
  readonly planeCosts: Int32Array;

  /** Lists of planes and of nodes, by cost. */
  private readonly firstPlane: Int32Array;
  private readonly nextPlane: Int32Array;
  private readonly firstNode: Int32Array;
  private nodes = new Int32Array(0);
  private nodesUsed = 0;
  private highestCost = 0;
  /** How many planes of each table have a rank. Those of table t are at t × `bits` in the next two arrays. */
  private readonly ranked: Int32Array;
  private readonly rankedCosts: Int32Array;
  private readonly rankedMasks: Int32Array;

  constructor(private readonly planes: Hyperplanes) {
    const { tables, bits } = planes;
    this.planeCosts = new Int32Array(tables * bits);
    this.nextPlane = new Int32Array(tables * bits);
    this.rankedCosts = new Int32Array(tables * bits);
    this.rankedMasks = new Int32Array(tables * bits);
    this.ranked = new Int32Array(tables);
    this.firstPlane = new Int32Array(HIGHEST_PLANE_COST + 1);
    this.firstNode = new Int32Array(HIGHEST_PLANE_COST * (bits + 1) + 1).fill(NONE);
  }

  start(): void {
    const { planeCosts, firstPlane, nextPlane } = this;
    const { margins, width, length } = this.planes;
    firstPlane.fill(NONE);
    this.firstNode.fill(NONE, 0, this.highestCost + 1);
    this.ranked.fill(0);
    this.cost = this.nodesUsed = 0;
    this.highestCost = HIGHEST_PLANE_COST;
    const scale = length > 0 ? (COST_PER_DEVIATION * Math.sqrt(width)) / length : 0;
    for (let plane = 0; plane < planeCosts.length; plane++) {
      const cost = (planeCosts[plane] = Math.min((Math.abs(margins[plane]) * scale + 0.5) | 0, HIGHEST_PLANE_COST));
      nextPlane[plane] = firstPlane[cost];
      firstPlane[cost] = plane;
    }
  }

  /** False once every bucket has been given. */
  advance(): boolean {
    const { firstPlane, firstNode } = this;
    for (let { cost } = this; cost <= this.highestCost; this.cost = ++cost) {
      if (cost <= HIGHEST_PLANE_COST && firstPlane[cost] !== NONE) this.takePlane(firstPlane[cost]);
      else if (firstNode[cost] !== NONE) this.takeNode(firstNode[cost]);
      else continue;
      return true;
    }
    return false;
  }

  private takePlane(plane: number): void {
    const { bits, codes } = this.planes;
    this.firstPlane[this.cost] = this.nextPlane[plane];
    const table = (this.table = (plane / bits) | 0);
    const rank = this.ranked[table]++;
    const mask = (this.rankedMasks[table * bits + rank] = 1 << (plane - table * bits));
    this.rankedCosts[table * bits + rank] = this.cost;
    this.code = codes[table] ^ mask;
    this.pushWith(0, rank, this.code, this.cost);
  }

  private takeNode(node: number): void {
    const { nodes, cost } = this;
    this.firstNode[cost] = nodes[node];
    const table = (this.table = nodes[node + TABLE]);
    const code = (this.code = nodes[node + CODE]);
    const lowest = nodes[node + LOWEST];
    const at = table * this.planes.bits + lowest;
    this.pushWith(lowest + 1, nodes[node + SECOND_LOWEST], code ^ this.rankedMasks[at], cost - this.rankedCosts[at]);
    this.pushWith(0, lowest, code, cost);
  }

  /** Queues a set of flips of the current table, whose lowest has rank `above`, with the plane of `rank` added. */
  private pushWith(rank: number, above: number, code: number, cost: number): void {
    if (rank >= above) return;
    const { table, firstNode, nodesUsed: node } = this;
    this.nodesUsed += NODE;
    if (this.nodesUsed > this.nodes.length) this.nodes = withRoom(this.nodes, this.nodesUsed);
    const { nodes } = this;
    const at = table * this.planes.bits + rank;
    const total = cost + this.rankedCosts[at];
    nodes[node] = firstNode[total];
    nodes[node + TABLE] = table;
    nodes[node + CODE] = code ^ this.rankedMasks[at];
    nodes[node + LOWEST] = rank;
    nodes[node + SECOND_LOWEST] = above;
    firstNode[total] = node;
    this.highestCost = Math.max(this.highestCost, total);
  }
}
