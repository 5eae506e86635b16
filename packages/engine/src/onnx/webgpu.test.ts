import { test } from '@jest/globals';
import { describeWithVulkan } from '../../../../testing/requirements.js';
import { expectClose, referenceProgram } from '../testing/compare.js';
import { stockTrainingStep, trainBriefly } from '../testing/stock-network.js';
import { createOnnxEngine } from './onnx-engine.js';

describeWithVulkan('on WebGPU', () => {
  test('a training runs with no operator left to the CPU, and agrees with TensorFlow.js', async () => {
    const engine = await createOnnxEngine({ device: 'webgpu', threads: 1, wholeGraphOnDevice: true });
    const definition = stockTrainingStep(5);
    expectClose(
      await trainBriefly(await engine.compile(definition), definition),
      await trainBriefly(referenceProgram(definition), definition),
    );
  });
});
