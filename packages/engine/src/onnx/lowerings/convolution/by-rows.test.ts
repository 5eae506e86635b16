import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { expectMethodIsRight, sameSized } from '../../../testing/convolutions.js';
import { slidingWindows } from '../../../testing/windows.js';
import { byRows } from './by-rows.js';

test('convolution row by row, and its gradients', () =>
  fc.assert(
    // The batch decides between two ways to do the forward pass.
    fc.property(slidingWindows, fc.constantFrom(1, 3, 64), ({ shape, channels, size, pad }, batch) =>
      expectMethodIsRight(byRows, shape.with(0, batch), [...size, ...channels], pad),
    ),
    { seed: 8, numRuns: 50 },
  ));

test('is for large 2-D images with few channels, on the CPU', () => {
  const thin = sameSized([128, 28, 28, 10], [3, 3, 10, 10]);
  const others = [
    { ...thin, provider: 'cuda' as const },
    { ...thin, outChannels: 64 },
    sameSized([128, 1, 28, 10], [1, 3, 10, 10]),
  ];
  expect([thin, ...others].map(byRows.suits)).toEqual([true, false, false, false]);
});
