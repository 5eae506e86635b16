import { expect, test } from '@jest/globals';
import { Random, unitVector } from '@radioprint/core';
import { fitGate } from './gate.js';

const random = new Random(['gate']);
/** Round an angle, in the first two of 64 dimensions. */
const near = (angle, count) =>
  Array.from({ length: count }, () =>
    unitVector(
      Float32Array.from(
        { length: 64 },
        (_, i) => ([Math.cos(angle), Math.sin(angle)][i] ?? 0) + random.uniform(-0.035, 0.035) / (1 + i / 8),
      ),
    ),
  );
const shareAt = (gate, angle) => near(angle, 100).filter(gate).length / 100;

test.each([8, 20, 50, 400])("of %i sample bursts, another radio's one does not let that radio in", (bursts) => {
  for (const angle of [0.3, 1]) {
    const [references, heldOut] = [near(0, Math.ceil(0.75 * bursts)), near(0, Math.floor(bursts / 4))];
    const [stray] = near(angle, 1);
    for (const gate of [fitGate(references.with(1, stray), heldOut), fitGate(references, heldOut.with(1, stray))]) {
      expect(shareAt(gate, angle)).toBe(0);
      expect(shareAt(gate, 0)).toBeGreaterThan(0.9);
    }
  }
});

test('a radio with two kinds of burst keeps both', () => {
  const gate = fitGate([...near(0, 45), ...near(0.5, 15)], [...near(0, 15), ...near(0.5, 5)]);
  for (const angle of [0, 0.5]) expect(shareAt(gate, angle)).toBeGreaterThan(0.9);
});
