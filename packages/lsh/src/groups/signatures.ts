// A second level of hashing. Hyperplanes through a group's centre tell its members apart, where those of the tables
// leave nearly all on one side. A member's signature is the side of each plane that it lies on.
//
// Let ρ be the cosine between a member's and the query's offsets from the centre. Only the n of the m planes that the
// query is clearly away from are counted, z standard deviations each. Then agreements less disagreements have a mean of
// about sρ, where s = √(2/π) Σ|z|, and a variance of about n − s²/m. Above ρ = 0.85 all n agree, so the line that bounds
// ρ is tilted until it allows ρ = 1 there.
import { Random } from '@radioprint/core';
import { Hyperplanes } from '../hashing/hyperplanes.js';
import type { Shortlist } from '../search/shortlist.js';
import type { VectorStore } from '../search/vector-store.js';
import { BitColumns, countWords, MOST_COUNTED, PLANES_PER_STEP } from './bit-columns.js';
import type { Group } from './group.js';

const WORD_BITS = 32;
const BITS_PER_DIMENSION = 3;
const LEAST_BITS = 128;
/** Offsets from a mean are seldom sparse. */
const SPREADING_PASSES = 1;
/** In standard deviations. Nearer planes add about as much noise to the estimate as they take from it. */
const CLEAR_MARGIN = 0.9;
/** For a smaller group, comparing all the members is quicker than working out the query's signature. */
export const LEAST_SIGNED = 16;

export class Signatures {
  private readonly planes: Hyperplanes;
  /** For `BitColumns`: the planes that the query is clearly away from. */
  private readonly choices: Int32Array;
  private counts = new Int32Array(0);
  /** By member: the least that its squared distance plausibly exceeds the centre's by. NaN rules it out. */
  private bounds = new Float64Array(0);

  constructor(
    private readonly store: VectorStore,
    seed: number,
  ) {
    const words = Math.ceil(Math.max(LEAST_BITS, BITS_PER_DIMENSION * store.dimensions) / WORD_BITS);
    const random = new Random([seed, 'signatures']);
    this.planes = new Hyperplanes(store.dimensions, words, WORD_BITS, random, SPREADING_PASSES);
    this.choices = new Int32Array(words * WORD_BITS);
  }

  /** For a new group of this size. */
  columnsFor(size: number): BitColumns | undefined {
    return size >= LEAST_SIGNED ? new BitColumns(this.choices.length) : undefined;
  }

  /** A view, which the next call overwrites. */
  of(slot: number, centre: Float32Array): Int32Array {
    this.planes.project(this.store.data, slot * this.store.dimensions, centre);
    return this.planes.codes;
  }

  /** Offers those members of a signed group that would make the shortlist if ρ were `deviations` above its estimate. */
  screen(group: Group, centre: Float32Array, query: Float32Array, deviations: number, shortlist: Shortlist): void {
    const { size, slots } = group;
    this.reserve(size);
    this.planes.project(query, 0, centre);
    const likeliest = this.setBounds(group, deviations);
    // The likeliest goes first, so that the bar is low for all the others.
    const { bounds } = this;
    bounds[likeliest] = NaN;
    shortlist.offer(slots[likeliest]);
    let bar = this.barOf(shortlist);
    for (let first = 0; first < size; first += 4) {
      // Four at a time, since few pass.
      if (!(bounds[first] <= bar || bounds[first + 1] <= bar || bounds[first + 2] <= bar || bounds[first + 3] <= bar)) {
        continue;
      }
      for (let member = first; member < first + 4; member++) if (bounds[member] <= bar) shortlist.offer(slots[member]);
      bar = this.barOf(shortlist);
    }
  }

  private reserve(members: number): void {
    if (this.counts.length >= countWords(members)) return;
    this.counts = new Int32Array(2 * countWords(members));
    this.bounds = new Float64Array(4 * this.counts.length);
  }

  /** Returns the member with the least. ‖x − q‖² − ‖q‖² = ‖x‖ (‖x‖ − 2‖q‖ρ), and ρ ≈ (n − 2 × disagreements) / s. */
  private setBounds(group: Group, deviations: number): number {
    const { choices, counts } = this;
    const { margins, length, width } = this.planes;
    const deviation = length / Math.sqrt(width);
    let counted = 0;
    for (let plane = 0; plane < choices.length; plane++) {
      choices[counted] = 2 * plane + +(margins[plane] > 0);
      counted += +(Math.abs(margins[plane]) > CLEAR_MARGIN * deviation);
    }
    counted -= counted % PLANES_PER_STEP;
    let sum = 0;
    for (let i = 0; i < counted; i++) sum += Math.abs(margins[choices[i] >> 1]);
    const slope = counted > 0 ? (Math.sqrt(2 / Math.PI) * sum) / deviation : Infinity;
    const spread = Math.sqrt(Math.max(0, counted - (slope * slope) / choices.length));
    const allowance = (deviations * spread) / slope;
    const perAgreement = Math.max(1 / slope, (1 - allowance) / Math.max(1, counted));
    const credit = 2 * length * (allowance + perAgreement * counted);

    for (let from = 0; ; from += MOST_COUNTED) {
      const to = Math.min(from + MOST_COUNTED, counted);
      group.signatures!.countDisagreements(group.size, choices, from, to, counts);
      const likeliest = this.addCounts(group, from === 0, credit, 4 * length * perAgreement);
      if (to === counted) return likeliest;
    }
  }

  /** Returns the member with the least bound. Four at a time, as the counts are packed. */
  private addCounts({ size, lengths }: Group, isFirst: boolean, credit: number, penalty: number): number {
    const { bounds, counts } = this;
    let likeliest = 0;
    let least = Infinity;
    for (let a = 0; a < size; a += 4) {
      const b = (a + 1) | 0;
      const c = (a + 2) | 0;
      const d = (a + 3) | 0;
      const packed = counts[a >> 2];
      const lengthA = lengths[a];
      const lengthB = lengths[b];
      const lengthC = lengths[c];
      const lengthD = lengths[d];
      const boundA = (isFirst ? lengthA * (lengthA - credit) : bounds[a]) + lengthA * penalty * (packed & 255);
      const boundB = (isFirst ? lengthB * (lengthB - credit) : bounds[b]) + lengthB * penalty * ((packed >> 8) & 255);
      const boundC = (isFirst ? lengthC * (lengthC - credit) : bounds[c]) + lengthC * penalty * ((packed >> 16) & 255);
      const boundD = (isFirst ? lengthD * (lengthD - credit) : bounds[d]) + lengthD * penalty * (packed >> 24);
      bounds[a] = boundA;
      bounds[b] = boundB;
      bounds[c] = boundC;
      bounds[d] = boundD;
      if (!(boundA < least || boundB < least || boundC < least || boundD < least)) continue;
      for (let member = a; member <= d; member++) if (bounds[member] < least) least = bounds[(likeliest = member)];
    }
    return likeliest;
  }

  /** The highest bound that could still make the shortlist. */
  private barOf(shortlist: Shortlist): number {
    const { length } = this.planes;
    return (shortlist.reach() - length) * (shortlist.reach() + length);
  }
}
