/** Names a stream, for example `[seed, repeat, 'shuffle']`. Different keys give independent streams. */
export type StreamKey = readonly (string | number)[];

const TWO_TO_32 = 2 ** 32;

/** MurmurHash3's finaliser: every input bit reaches every output bit. */
function mix(word: number): number {
  word = Math.imul(word ^ (word >>> 16), 0x85ebca6b);
  word = Math.imul(word ^ (word >>> 13), 0xc2b2ae35);
  return word ^ (word >>> 16);
}

// Marsaglia and Tsang's ziggurat (2000): 128 strips of equal area under exp(-x²/2), strip i reaching to EDGE[i].
const STRIPS = 128;
const TAIL_START = 3.442619855899;
const STRIP_AREA = 9.91256303526217e-3;
const bell = (x: number) => Math.exp(-0.5 * x * x);
const EDGE = new Float64Array(STRIPS + 1);
EDGE[0] = STRIP_AREA / bell(TAIL_START);
EDGE[1] = TAIL_START;
for (let i = 2; i < STRIPS; i++) EDGE[i] = Math.sqrt(-2 * Math.log(STRIP_AREA / EDGE[i - 1] + bell(EDGE[i - 1])));

/**
 * A seeded stream (xoshiro128**, Blackman and Vigna). Stored results depend on its exact output, which is why it is
 * ours and not a dependency's. Not for secrets.
 */
export class Random {
  private readonly state = Int32Array.of(0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344);

  constructor(readonly key: StreamKey) {
    const text = JSON.stringify(key);
    for (let i = 0; i < text.length; i++) {
      for (let word = 0; word < 4; word++) this.state[word] = mix(this.state[word] + text.charCodeAt(i));
    }
  }

  /** A stream that depends on the key alone, not on what has been drawn from this one. */
  derive(...names: StreamKey): Random {
    return new Random([...this.key, ...names]);
  }

  /** How far the stream has come, as four 32-bit words. Setting it continues from there. */
  get position(): number[] {
    return [...this.state];
  }

  set position(words: readonly number[]) {
    this.state.set(words);
  }

  uint32(): number {
    const s = this.state;
    const scaled = Math.imul(s[1], 5);
    const result = Math.imul((scaled << 7) | (scaled >>> 25), 9);
    const shifted = s[1] << 9;
    s[2] ^= s[0];
    s[3] ^= s[1];
    s[1] ^= s[2];
    s[0] ^= s[3];
    s[2] ^= shifted;
    s[3] = (s[3] << 11) | (s[3] >>> 21);
    return result >>> 0;
  }

  /** Uniform strictly between `low` and `high`, with 32 bits of resolution. */
  uniform(low = 0, high = 1): number {
    return low + ((high - low) * (this.uint32() + 0.5)) / TWO_TO_32;
  }

  /** Uniform over 0 to `bound` − 1, without modulo bias. */
  integer(bound: number): number {
    if (!Number.isInteger(bound) || bound < 1 || bound > TWO_TO_32) {
      throw new RangeError(`The bound must be a whole number from 1 to 2^32, not ${bound}.`);
    }
    const limit = TWO_TO_32 - (TWO_TO_32 % bound);
    for (;;) {
      const word = this.uint32();
      if (word < limit) return word % bound;
    }
  }

  /** Standard normal. */
  normal(): number {
    for (;;) {
      // The low 7 bits pick the strip, and the other 25 the signed position in it.
      const word = this.uint32();
      const strip = word & (STRIPS - 1);
      const x = ((word >> 7) + 0.5) * 2 ** -24 * EDGE[strip];
      if (Math.abs(x) < EDGE[strip + 1]) return x;
      if (strip === 0) return Math.sign(x) * this.normalTail();
      if (this.uniform(bell(EDGE[strip]), bell(EDGE[strip + 1])) < bell(x)) return x;
    }
  }

  /** Shuffles in place, and returns `items`. */
  shuffle<List extends { length: number; [index: number]: unknown }>(items: List): List {
    for (let i = items.length - 1; i > 0; i--) {
      const j = this.integer(i + 1);
      const item = items[i];
      items[i] = items[j];
      items[j] = item;
    }
    return items;
  }

  permutation(length: number): Int32Array {
    return this.shuffle(new Int32Array(length).map((_, i) => i));
  }

  private normalTail(): number {
    for (;;) {
      const excess = -Math.log(this.uniform()) / TAIL_START;
      if (-2 * Math.log(this.uniform()) > excess * excess) return TAIL_START + excess;
    }
  }
}
