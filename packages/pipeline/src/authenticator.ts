import type { Matrix } from '@radioprint/core';
import type { Engine } from '@radioprint/engine';
import { fitOvaHead, ovaLogits, type Model, type OvaHead } from '@radioprint/models';
import {
  detect,
  fitDetector,
  type Detections,
  type DetectorSettings,
  type Embeddings,
  type FittedDetector,
} from '@radioprint/openset';
import type { Split } from '@radioprint/study';
import type { SplitEmbeddings } from './embed.js';

/** All that turns a network's output into a decision. It survives JSON exactly. */
export interface Authenticator {
  /** Label to name. */
  readonly authorized: string[];
  readonly detector: FittedDetector;
  /** The frozen one-vs-all head. A joint one is part of the network. */
  readonly ovaHead?: OvaHead;
}

function stack(top: Matrix, bottom: Matrix): Matrix {
  const data = new Float32Array(top.data.length + bottom.data.length);
  data.set(top.data);
  data.set(bottom.data, top.data.length);
  return { data, rows: top.rows + bottom.rows, cols: top.cols };
}

/** Stage two of Huang et al. Its types keep the test bursts out of its reach. */
export async function fitAuthenticator(
  engine: Engine,
  { spec }: Model,
  settings: DetectorSettings,
  split: Pick<Split, 'authorized' | 'train' | 'outliers'>,
  { train, outliers }: Pick<SplitEmbeddings, 'train' | 'outliers'>,
): Promise<Authenticator> {
  const { classes, loss } = spec;
  const angularScale = 's' in loss ? loss.s : undefined;
  const detector = fitDetector(settings, train, split.train.labels, { classes, angularScale });
  if (settings.kind !== 'ova' || settings.mode === 'joint') return { authorized: split.authorized, detector };
  const labels = Int32Array.from([...split.train.labels, ...split.outliers.labels]);
  const ovaHead = await fitOvaHead(engine, stack(train.features, outliers.features), labels, classes);
  return { authorized: split.authorized, detector, ovaHead };
}

export function authenticate({ detector, ovaHead }: Authenticator, embeddings: Embeddings): Detections {
  return detect(detector, ovaHead ? { ...embeddings, ovaLogits: ovaLogits(ovaHead, embeddings.features) } : embeddings);
}
