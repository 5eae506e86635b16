import type { LayerFactory, Shape } from '../layers/layer.js';

/** A feature extractor: from one burst to a vector. */
export interface Network {
  /** Why it cannot take bursts of this shape, and what to do; nothing if it can. */
  misfit(inputShape: Shape): string | undefined;
  readonly layers: LayerFactory;
}

export const unlessIq: Network['misfit'] = (shape) =>
  shape.length === 2 && shape[1] === 2
    ? undefined
    : 'it takes I/Q bursts of shape [samples, 2]. Use the network adsb-cnn for ADS-B tensors of shape [32, 32, 3], or give the messages as I/Q: simulate them with representation: iq, or import them with --adsb --length 1024';
