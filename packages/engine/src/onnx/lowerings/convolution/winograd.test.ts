import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { expectMethodIsRight, sameSized } from '../../../testing/convolutions.js';
import { winograd } from './winograd.js';

const few = fc.integer({ min: 1, max: 4 });

test("Winograd's convolution and its gradients, at lengths that do and do not fill their tiles", () =>
  fc.assert(
    fc.property(
      few,
      few,
      few,
      fc.integer({ min: 3, max: 18 }),
      fc.constantFrom('same', 'valid'),
      (batch, inputs, outputs, length, pad) =>
        expectMethodIsRight(winograd, [batch, 1, length, inputs], [1, 3, inputs, outputs], pad),
    ),
    { seed: 9, numRuns: 40 },
  ));

test('is for wide, long 1-D convolutions with three taps, on the CPU', () => {
  const wide = sameSized([100, 1, 32, 128], [1, 3, 128, 128]);
  const others = [
    { ...wide, provider: 'webgpu' as const },
    { ...wide, inChannels: 8 },
    sameSized([100, 1, 3, 128], [1, 3, 128, 128]),
    sameSized([100, 1, 32, 128], [1, 5, 128, 128]),
  ];
  expect([wide, ...others].map(winograd.suits)).toEqual([true, false, false, false, false]);
});

test.each([3, 4, 9, 14])('at a width where the forward pass uses it too, and length %d', async (length) => {
  for (const pad of ['same', 'valid'] as const)
    await expectMethodIsRight(winograd, [2, 1, length, 128], [1, 3, 128, 3], pad);
});
