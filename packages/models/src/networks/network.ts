import type { LayerFactory, Shape } from '../layers/layer.js';

/** A feature extractor: from one burst to a vector. */
export interface Network {
  /** Why it cannot take bursts of this shape, and what to do; nothing if it can. */
  misfit(inputShape: Shape): string | undefined;
  readonly layers: LayerFactory;
}
