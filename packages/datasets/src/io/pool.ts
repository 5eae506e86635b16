// Fresh memory costs a page fault every 4 KiB, which is more than reading and converting the samples that fill it.
const [SMALLEST_BYTES, LARGEST_BYTES, MOST_BUFFERS] = [2 ** 15, 2 ** 23, 8];
const spare: ArrayBufferLike[] = [];

/** Memory of its own, so a typed array of any width can view it. It is not zeroed: write every byte. */
export function allocate(bytes: number): Buffer {
  const at = spare.findLastIndex(({ byteLength }) => byteLength === bytes);
  return at < 0 ? Buffer.allocUnsafeSlow(bytes) : Buffer.from(spare.splice(at, 1)[0]);
}

export const allocateFloats = (length: number) => new Float32Array(allocate(4 * length).buffer);

/** Offers memory to a later `allocate`. Nothing may use it afterwards. */
export function recycle({ buffer }: ArrayBufferView): void {
  if (buffer.byteLength < SMALLEST_BYTES || buffer.byteLength > LARGEST_BYTES || spare.includes(buffer)) return;
  if (spare.push(buffer) > MOST_BUFFERS) spare.shift();
}
