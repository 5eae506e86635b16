import { InputError } from '@radioprint/core';
import { isTree, overlay, type Tree } from './tree.js';

/** What `method: NAME` stands for. A released method is frozen: a better recipe gets a new name. */
const METHODS = {
  // docs/recommended.md says what it was tuned on.
  recommended: {
    input: { normalize: 'unit-power' },
    network: { kind: 'auto' },
    training: { epochs: 30, minSteps: 1200, batch: 64, learningRate: 0.005, schedule: 'one-cycle' },
    augment: [{ kind: 'noise', snrDb: 22, spreadDb: 8, probability: 0.7 }],
    loss: { kind: 'softmax' },
    detector: { kind: 'mahalanobis', vectors: 'raw', pooling: 0.15, shrinkage: 0.2, fence: 1.75 },
  },
} satisfies Record<string, Tree>;

type MethodName = keyof typeof METHODS;
export const METHOD_NAMES = Object.keys(METHODS) as MethodName[];

function settingsOf(method: unknown) {
  if (METHOD_NAMES.includes(method as MethodName)) return METHODS[method as MethodName];
  throw new InputError(
    `method is ${JSON.stringify(method)}: expected ${METHOD_NAMES.join(' or ')}. To compare methods, name each under variants.`,
  );
}

/**
 * Lays a file, a `--set` or a variant over what came before it. A `method` replaces its sections whole, and the settings
 * written beside it then adjust it.
 */
export function applyLayer(base: Tree, { method, ...changes }: Tree): Tree {
  if (method === undefined) return overlay(base, changes);
  const settings = settingsOf(method);
  const applied = overlay({ ...base, ...settings }, changes);
  // Otherwise one line added to a whole study would change nothing, under the method's name.
  if (![applied.network].flat().every((network) => isTree(network) && network.kind === settings.network.kind)) {
    throw new InputError(
      `method: ${method as string} brings its own network, and the network beside it would replace that. ` +
        `Remove ${Object.keys(settings)
          .filter((section) => section in changes)
          .join(', ')}, ` +
        `or run both with variants: { mine: {}, ${method as string}: { method: ${method as string} } }.`,
    );
  }
  return applied;
}
