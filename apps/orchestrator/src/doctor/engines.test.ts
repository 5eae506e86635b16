// These run the built probe, in real child processes: libtensorflow needs its environment before Node starts.
import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, test } from '@jest/globals';
import { engineEnvironment, missingEngine } from '@radioprint/engine';
import { describeWith } from '../../../../testing/requirements.js';
import { radioprintHome } from '../home.js';
import { judge } from './findings.js';
import { runProbe } from './probe.js';

const built = (name) => new URL(`../../../../bundle/dist/${name}.js`, import.meta.url);
const home = radioprintHome();
const probe = (engine, device, environment = {}) =>
  runProbe(built('doctor-probe'), { engine, device }, { ...engineEnvironment(engine, home), ...environment });

const describeWithTensorflow = describeWith(
  'radioprint doctor --install-tensorflow',
  !missingEngine('tensorflow', home),
);

describeWithTensorflow('the tensorflow engine', () => {
  test('trains both networks as onnx does, over 20 steps', async () => {
    const [reference, outcome] = await Promise.all([probe('onnx', 'cpu'), probe('tensorflow', 'cpu')]);
    expect(outcome).toMatchObject({ kind: 'trained', runtime: expect.stringMatching(/libtensorflow 2/) });
    expect(outcome.trials.map(({ network, losses }) => [network, losses.length])).toEqual([
      ['adsb-cnn', 20],
      ['resnet1d', 20],
    ]);
    const { status, networks } = judge({ engine: 'tensorflow', device: 'cpu' }, outcome, reference);
    expect(status).toBe('ok');
    for (const { lossGap, featureGap } of networks) {
      expect(lossGap).toBeLessThan(1e-4);
      expect(featureGap).toBeLessThan(5e-3);
    }
  });

  test('never takes the CPU in place of CUDA', async () => {
    const outcome = await probe('tensorflow', 'cuda', { CUDA_VISIBLE_DEVICES: '-1' });
    expect(outcome).toEqual({ kind: 'unavailable', message: expect.stringMatching(/finds no CUDA device/) });
  });
});

test('radioprint doctor checks every pair, and exits with 1 only if one that is present is broken', () => {
  const setup = mkdtempSync(join(tmpdir(), 'radioprint-doctor-'));
  // Hides the GPUs, so that the test is as quick on any machine.
  const env = { ...process.env, RADIOPRINT_TENSORFLOW: setup, CUDA_VISIBLE_DEVICES: '-1', VK_ICD_FILENAMES: 'none' };
  const doctor = (...args) =>
    spawnSync(process.execPath, [fileURLToPath(built('radioprint')), 'doctor', ...args], { env, encoding: 'utf8' });
  try {
    const sound = doctor('--format', 'json');
    const { ok, checks } = JSON.parse(sound.stdout);
    expect([sound.status, ok, checks.length]).toEqual([0, true, 5]);
    expect(checks[0]).toMatchObject({ engine: 'onnx', device: 'cpu', status: 'ok' });
    expect(checks[1]).toMatchObject({ device: 'cuda', status: 'missing', message: expect.stringMatching(/CUDA/) });
    if (checks[3].status === 'ok') return; // npm has built its own copy, which would be used before a broken set-up.
    expect(checks[3]).toMatchObject({ status: 'missing', message: expect.stringMatching(/--install-tensorflow/) });

    writeFileSync(join(setup, 'tfjs_binding.node'), 'not a library');
    const broken = doctor();
    expect(broken.status).toBe(1);
    expect(broken.stdout).toMatch(/^onnx +cpu +ok +adsb-cnn +\d/m);
    expect(broken.stdout).toMatch(/^tensorflow +cpu +failed$/m);
  } finally {
    rmSync(setup, { recursive: true });
  }
});
