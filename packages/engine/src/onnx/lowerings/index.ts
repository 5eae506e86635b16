import { BATCH_NORM } from './batch-norm.js';
import { CONVOLUTION } from './convolution/index.js';
import { DEPTHWISE } from './depthwise.js';
import { ELEMENTWISE } from './elementwise.js';
import type { Lowerings } from './lowering.js';
import { MATMUL } from './matmul.js';
import { MOVEMENT } from './movement.js';
import { POOLING } from './pooling.js';
import { REDUCTION } from './reduction.js';

export const LOWERINGS: Lowerings = {
  ...BATCH_NORM,
  ...CONVOLUTION,
  ...DEPTHWISE,
  ...ELEMENTWISE,
  ...MATMUL,
  ...MOVEMENT,
  ...POOLING,
  ...REDUCTION,
};
