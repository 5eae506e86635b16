import { mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, jest, test } from '@jest/globals';
import { createEngine, engineEnvironment, EngineUnavailableError, installTensorflow, missingEngine } from '../index.js';
import { findInstallations } from './locations.js';

// Where npm has built its own copy, the engine is never missing.
const testUnlessNpmBuilt = findInstallations(undefined).length === 0 ? test : test.skip;

let home;
beforeEach(() => {
  home = mkdtempSync(join(tmpdir(), 'radioprint home '));
  jest.replaceProperty(process, 'env', {});
});
afterEach(() => {
  jest.restoreAllMocks();
  rmSync(home, { recursive: true });
});

function fakeSetup(folder) {
  mkdirSync(folder);
  writeFileSync(join(folder, 'tfjs_binding.node'), 'not a library');
}

test('onnx needs nothing', () => {
  expect([engineEnvironment('onnx', home), missingEngine('onnx', home)]).toEqual([{}, undefined]);
});

test("the environment points at the set-up, and keeps the user's own choices", () => {
  const folder = join(home, 'tensorflow');
  expect(engineEnvironment('tensorflow', home)).not.toHaveProperty('LD_LIBRARY_PATH');
  fakeSetup(folder);
  Object.assign(process.env, { LD_LIBRARY_PATH: '/usr/local/cuda/lib64', TF_ENABLE_ONEDNN_OPTS: '0' });
  expect(engineEnvironment('tensorflow', home)).toMatchObject({
    RADIOPRINT_TENSORFLOW: folder,
    LD_LIBRARY_PATH: `${folder}/runtime:/usr/local/cuda/lib64`,
    TF_ENABLE_ONEDNN_OPTS: '0',
    TF_FORCE_GPU_ALLOW_GROWTH: 'true',
  });
});

testUnlessNpmBuilt('a missing engine names the folder and the fix', async () => {
  expect(missingEngine('tensorflow', home)).toContain(join(home, 'tensorflow'));
  await expect(createEngine({ name: 'tensorflow' })).rejects.toThrow(/not installed.*doctor --install-tensorflow/);
  process.env.RADIOPRINT_TENSORFLOW = join(home, 'elsewhere');
  fakeSetup(process.env.RADIOPRINT_TENSORFLOW);
  expect(missingEngine('tensorflow', home)).toBeUndefined();
  await expect(createEngine({ name: 'tensorflow' })).rejects.toThrow(/did not load.*doctor --install-tensorflow/);
});

test('webgpu is refused', async () => {
  await expect(createEngine({ name: 'tensorflow', device: 'webgpu' })).rejects.toThrow(EngineUnavailableError);
});

test("the installer leaves a folder of someone else's files alone", () => {
  process.env.RADIOPRINT_TENSORFLOW = home;
  writeFileSync(join(home, 'package.json'), '{}');
  expect(() => installTensorflow(home, () => {})).toThrow(process.platform === 'linux' ? /holds other files/ : /Linux/);
  expect(readdirSync(home)).toEqual(['package.json']);
});
