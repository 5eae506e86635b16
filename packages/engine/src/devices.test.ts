import { spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { afterEach, describe, expect, test } from '@jest/globals';
import { describeWithVulkan } from '../../../testing/requirements.js';
import { scratchFolder } from '../../../testing/scratch.js';
import { createEngine, EngineUnavailableError, isOutOfMemory } from './index.js';
import { processorOf } from './processors.js';
import { definitionOf } from './testing/compare.js';

const folder = scratchFolder();

/** A Vulkan loader reads its environment once, so each case is a process. */
function startWebGpu(environment) {
  const script = `
    const { createEngine } = await import(${JSON.stringify(new URL('../dist/index.js', import.meta.url))});
    console.log(await createEngine({ device: 'webgpu' }).then((engine) => engine.processor, String));`;
  const env = { ...process.env, VK_DRIVER_FILES: undefined, ...environment };
  return spawnSync(process.execPath, ['--input-type=module', '-e', script], { env, encoding: 'utf8' }).stdout;
}

describeWithVulkan('a software Vulkan driver', () => {
  const driver = process.env.VK_ICD_FILENAMES;

  test('is named as such when it was asked for', () => expect(startWebGpu({})).toMatch(/^software Vulkan on \w/));

  test('does not stand in for a GPU whose driver fails', () =>
    expect(startWebGpu({ VK_ICD_FILENAMES: `${join(folder, 'nvidia_icd.json')}:${driver}` })).toMatch(
      /^EngineUnavailableError: WebGPU finds no GPU, only a software/,
    ));

  test('is an error when it is absent too', () =>
    expect(startWebGpu({ VK_ICD_FILENAMES: join(folder, 'absent.json') })).toMatch(
      /^EngineUnavailableError: The onnx engine cannot run on webgpu/,
    ));
});

describe('the model of a CUDA device', () => {
  const original = { ...process.env };
  afterEach(() => void (process.env = { ...original }));

  test.each([
    ['echo A100; echo L40', '1,0', 'L40'],
    ['echo A100; echo A100', '3', 'A100'],
    ['exit 9', '2', 'CUDA device 2'],
  ])('with an nvidia-smi that does "%s", and %s visible, is %s', (listing, visible, expected) => {
    const script = `#!/bin/sh\ncase "$3" in --id=1) echo L40;; '') ${listing};; *) exit 6;; esac\n`;
    writeFileSync(join(folder, 'nvidia-smi'), script, { mode: 0o755 });
    Object.assign(process.env, { PATH: folder + delimiter + original.PATH, CUDA_VISIBLE_DEVICES: visible });
    expect(processorOf('cuda')).toBe(expected);
  });
});

describe('isOutOfMemory', () => {
  test("knows ONNX Runtime's own failure to allocate", async () => {
    // 2^60 bytes, which no system lends.
    const huge = (tf, x) => tf.cumsum(tf.tile(x, [2 ** 29, 2 ** 29]));
    const program = await (await createEngine()).compile(definitionOf([[1, 1]], huge));
    const error = await program.run({ 0: Float32Array.of(1) }).catch((error) => error);
    await program.dispose();
    expect([error.message, isOutOfMemory(error)]).toEqual([expect.any(String), true]);
  });

  test.each([
    'CUDA failure 2: out of memory ; GPU=0 ; expr=cudaMalloc((void**)&p, size);',
    'CUBLAS failure 3: CUBLAS_STATUS_ALLOC_FAILED ; GPU=0',
    'CUDNN_STATUS_INTERNAL_ERROR_DEVICE_ALLOCATION_FAILED',
    'OOM when allocating tensor with shape[128,64,1024] and type float',
    'failed initializing StreamExecutor: CUDA_ERROR_OUT_OF_MEMORY',
    'vkAllocateMemory failed with VK_ERROR_OUT_OF_DEVICE_MEMORY',
    'FATAL ERROR: Reached heap limit Allocation failed - JavaScript heap out of memory',
  ])('knows "%s", as text and as a cause', (text) => {
    const wrapped = new EngineUnavailableError('It cannot run.', { cause: new Error(text) });
    expect([isOutOfMemory(text), isOutOfMemory(wrapped)]).toEqual([true, true]);
  });

  test.each(['CUDA failure 700: an illegal memory access was encountered', new Error('No room'), undefined, null])(
    'is false of %s',
    (failure) => expect(isOutOfMemory(failure)).toBe(false),
  );
});
