import * as fc from 'fast-check';

const upTo = (max: number) => fc.integer({ min: 1, max });
const pair = <Item>(item: fc.Arbitrary<Item>) => fc.tuple(item, item);

/** Small images with a window that fits them. Batch and channels are often equal, and often 1. */
export const slidingWindows = fc
  .record({
    batch: upTo(3),
    channels: pair(upTo(3)),
    size: pair(upTo(4)),
    slack: pair(fc.nat(6)),
    strides: pair(upTo(3)),
    pad: fc.constantFrom('same', 'valid'),
    border: pair(pair(fc.nat(2))),
  })
  .map((window) => ({
    ...window,
    shape: [window.batch, window.size[0] + window.slack[0], window.size[1] + window.slack[1], window.channels[0]],
  }));
