import { withRoom } from '../arrays.js';

// A directory entry is three words: the code plus one (0 marks a free entry), the bucket's start in the pool, its count.
const ENTRY = 3;
const START = 1;
const COUNT = 2;
const FIRST_ENTRY_BITS = 4;
const GOLDEN_RATIO = 0x9e3779b1 | 0;

const isPowerOfTwoOrZero = (count: number) => (count & (count - 1)) === 0;
/** log₂ of the room that a bucket of `count` has. */
const sizeClassOf = (count: number) => 32 - Math.clz32(count - 1);

/**
 * One hash table: the slots that have each code. A bucket is one run of `pool`, so reading it chases no pointers. Its
 * room is its count rounded up to a power of two, and it moves when that changes.
 */
export class Buckets {
  pool = new Int32Array(0);
  private poolUsed = 0;
  /** For each size class, a chain of vacated runs, each holding the start of the next. */
  private readonly vacated = new Int32Array(32).fill(-1);
  /** Open addressing, at most half full, so that memory follows the codes in use and not 2^bits. */
  private directory = new Int32Array(ENTRY << FIRST_ENTRY_BITS);
  private entryBits = FIRST_ENTRY_BITS;
  private entriesUsed = 0;

  constructor(private readonly bits: number) {}

  /** The code's entry, or the free one where it would go, whose count is 0. */
  find(code: number): number {
    if (this.hasEntryPerCode) return ENTRY * code;
    const { directory } = this;
    let entry = ENTRY * (Math.imul(code, GOLDEN_RATIO) >>> (32 - this.entryBits));
    while (directory[entry] !== code + 1 && directory[entry] !== 0) {
      entry += ENTRY;
      if (entry === directory.length) entry = 0;
    }
    return entry;
  }

  startOf(entry: number): number {
    return this.directory[entry + START];
  }

  countOf(entry: number): number {
    return this.directory[entry + COUNT];
  }

  insert(code: number, slot: number): void {
    if (!this.hasEntryPerCode && 2 * this.entriesUsed >= 1 << this.entryBits) this.resizeDirectory();
    const { directory } = this;
    const entry = this.find(code);
    if (directory[entry] === 0) {
      directory[entry] = code + 1;
      this.entriesUsed++;
    }
    const count = directory[entry + COUNT];
    if (isPowerOfTwoOrZero(count)) this.move(entry, count, count + 1);
    this.pool[directory[entry + START] + count] = slot;
    directory[entry + COUNT] = count + 1;
  }

  /** The slot must be in that bucket. */
  delete(code: number, slot: number): void {
    const { directory, pool } = this;
    const entry = this.find(code);
    const start = directory[entry + START];
    const count = --directory[entry + COUNT];
    pool[pool.indexOf(slot, start)] = pool[start + count];
    if (isPowerOfTwoOrZero(count)) this.move(entry, count + 1, count);
  }

  private get hasEntryPerCode(): boolean {
    return this.entryBits >= this.bits;
  }

  private move(entry: number, oldCount: number, newCount: number): void {
    const from = this.directory[entry + START];
    const to = newCount > 0 ? this.allocate(sizeClassOf(newCount)) : 0;
    const { pool, vacated } = this;
    for (let i = Math.min(oldCount, newCount) - 1; i >= 0; i--) pool[to + i] = pool[from + i];
    this.directory[entry + START] = to;
    if (oldCount === 0) return;
    pool[from] = vacated[sizeClassOf(oldCount)];
    vacated[sizeClassOf(oldCount)] = from;
  }

  private allocate(sizeClass: number): number {
    const reused = this.vacated[sizeClass];
    if (reused >= 0) {
      this.vacated[sizeClass] = this.pool[reused];
      return reused;
    }
    const start = this.poolUsed;
    this.pool = withRoom(this.pool, (this.poolUsed += 1 << sizeClass));
    return start;
  }

  /** To a quarter full, or to an entry for each code if that is smaller. It drops the entries of emptied buckets. */
  private resizeDirectory(): void {
    const old = this.directory;
    this.entriesUsed = 0;
    for (let entry = 0; entry < old.length; entry += ENTRY) this.entriesUsed += +(old[entry + COUNT] > 0);
    this.entryBits = Math.min(this.bits, Math.max(FIRST_ENTRY_BITS, sizeClassOf(4 * this.entriesUsed || 1)));
    const directory = (this.directory = new Int32Array(ENTRY << this.entryBits));
    for (let from = 0; from < old.length; from += ENTRY) {
      if (old[from + COUNT] === 0) continue;
      const to = this.find(old[from] - 1);
      for (let word = 0; word < ENTRY; word++) directory[to + word] = old[from + word];
    }
  }
}
