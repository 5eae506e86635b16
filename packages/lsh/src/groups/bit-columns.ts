// Signatures are stored across: a word holds one plane's bit for each of a block of 32 members, and a block has a word
// for each plane. A query then reads only the planes that it cares for, and counts for 32 members at once, with a word
// for each binary digit of the counts (Harley and Seal's carry-save adder).
import { withRoom } from '../arrays.js';

const BLOCK = 32;
/** Planes are counted this many at a time. */
export const PLANES_PER_STEP = 8;
/** So that a count fits in seven bits. */
export const MOST_COUNTED = 120;
const LOW_BITS = 0x01010101;

/** It puts four members in a row into the four bytes of a word. */
const bitOf = (member: number) => ((member >> 2) & 7) + 8 * (member & 3);
const carryOf = (a: number, b: number, c: number) => (a & b) | ((a ^ b) & c);

/** A choice is 2 × a plane, plus 1 if the query is on its positive side. */
const disagreeing = (words: Int32Array, start: number, choice: number) =>
  words[(start + (choice >> 1)) | 0] ^ -(choice & 1);

export class BitColumns {
  private words = new Int32Array(0);

  constructor(private readonly planes: number) {}

  /** `signature` has plane p in bit p mod 32 of word p / 32. */
  set(member: number, signature: Int32Array): void {
    const start = this.startOf(member);
    if (start === this.words.length) this.words = withRoom(this.words, start + this.planes);
    const { words } = this;
    const bit = bitOf(member);
    for (let word = 0, at = start; word < signature.length; word++) {
      for (let bits = signature[word], end = at + 32; at < end; at++, bits >>= 1) {
        words[at] = (words[at] & ~(1 << bit)) | ((bits & 1) << bit);
      }
    }
  }

  copy(from: number, to: number): void {
    const signature = new Int32Array(this.planes / 32);
    for (let plane = 0, at = this.startOf(from); plane < this.planes; plane++, at++) {
      signature[plane >> 5] |= ((this.words[at] >> bitOf(from)) & 1) << plane;
    }
    this.set(to, signature);
  }

  /** Sets byte m mod 4 of `counts[m / 4]` to the number of `choices` from `from` up to `to` that member m disagrees with. */
  countDisagreements(members: number, choices: Int32Array, from: number, to: number, counts: Int32Array): void {
    const { words, planes } = this;
    for (let start = 0, out = 0; 4 * out < members; start += planes) {
      let ones = 0;
      let twos = 0;
      let fours = 0;
      let eights = 0;
      let sixteens = 0;
      let thirtyTwos = 0;
      let sixtyFours = 0;
      for (let i = from; i < to; i += PLANES_PER_STEP) {
        const a = disagreeing(words, start, choices[i]);
        const b = disagreeing(words, start, choices[(i + 1) | 0]);
        const twosAb = carryOf(a, b, ones);
        ones ^= a ^ b;
        const c = disagreeing(words, start, choices[(i + 2) | 0]);
        const d = disagreeing(words, start, choices[(i + 3) | 0]);
        const twosCd = carryOf(c, d, ones);
        ones ^= c ^ d;
        const foursAd = carryOf(twosAb, twosCd, twos);
        twos ^= twosAb ^ twosCd;
        const e = disagreeing(words, start, choices[(i + 4) | 0]);
        const f = disagreeing(words, start, choices[(i + 5) | 0]);
        const twosEf = carryOf(e, f, ones);
        ones ^= e ^ f;
        const g = disagreeing(words, start, choices[(i + 6) | 0]);
        const h = disagreeing(words, start, choices[(i + 7) | 0]);
        const twosGh = carryOf(g, h, ones);
        ones ^= g ^ h;
        const foursEh = carryOf(twosEf, twosGh, twos);
        twos ^= twosEf ^ twosGh;
        const carry = carryOf(foursAd, foursEh, fours);
        fours ^= foursAd ^ foursEh;
        sixtyFours ^= carry & eights & sixteens & thirtyTwos;
        thirtyTwos ^= carry & eights & sixteens;
        sixteens ^= carry & eights;
        eights ^= carry;
      }
      for (let shift = 0; shift < BLOCK / 4; shift++) {
        counts[out++] =
          ((ones >> shift) & LOW_BITS) |
          (((twos >> shift) & LOW_BITS) << 1) |
          (((fours >> shift) & LOW_BITS) << 2) |
          (((eights >> shift) & LOW_BITS) << 3) |
          (((sixteens >> shift) & LOW_BITS) << 4) |
          (((thirtyTwos >> shift) & LOW_BITS) << 5) |
          (((sixtyFours >> shift) & LOW_BITS) << 6);
      }
    }
  }

  private startOf(member: number): number {
    return Math.floor(member / BLOCK) * this.planes;
  }
}

/** The length that `counts` needs. */
export const countWords = (members: number): number => (Math.ceil(members / BLOCK) * BLOCK) / 4;
