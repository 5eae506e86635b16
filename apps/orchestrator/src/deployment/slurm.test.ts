import { writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { REPOSITORY } from '../testing/cli.js';
import { deploymentSite, describeWithPrograms, runProgram } from './testing/stand-ins.js';

const SCRIPT = join(REPOSITORY, 'infra/slurm-worker.sh');

describeWithPrograms('shellcheck')('the shell scripts', () => {
  test('pass ShellCheck', () =>
    expect(runProgram(['shellcheck', SCRIPT, 'infra/start-redis.sh'])).toMatchObject({ status: 0, stdout: '' }));
});

describe('the Slurm script', () => {
  const site = deploymentSite();
  let jobs = 0;

  /** What Slurm would give a job. */
  function job(settings = `DATABASE_URL=${site.databaseUrl}`, mode = 0o600) {
    const RADIOPRINT_SETTINGS = join(site.folder, `${++jobs}.env`);
    writeFileSync(RADIOPRINT_SETTINGS, settings, { mode });
    const inherited = { DATABASE_URL: '', REDIS_URL: '', CUDA_VISIBLE_DEVICES: '', TMPDIR: site.folder };
    return { ...inherited, RADIOPRINT_SETTINGS, SLURM_SUBMIT_DIR: REPOSITORY, SLURM_CPUS_PER_TASK: '1' };
  }

  test(
    'runs a worker, which gets the signal',
    async () => site.expectToWork(await site.startWorker([SCRIPT], job())),
    300_000,
  );

  test.each([
    ['', '--device cpu --slots 1'],
    ['NoDevFiles', '--device cpu --slots 1'],
    ['3', '--device cuda:0'],
    ['GPU-a,GPU-b', '--device cuda:0,cuda:1'],
  ])('with CUDA_VISIBLE_DEVICES=%s, asks for %s', (CUDA_VISIBLE_DEVICES, flags) => {
    writeFileSync(join(site.folder, 'node'), '#!/bin/sh\nshift; echo "$@"', { mode: 0o755 });
    const environment = { ...job(), CUDA_VISIBLE_DEVICES, PATH: site.folder + delimiter + process.env.PATH };
    expect(runProgram([SCRIPT, '--grace', '5'], environment).stdout).toBe(`worker ${flags} --port 0 --grace 5\n`);
  });

  test.each([
    ['chmod 600', () => job('', 0o644)],
    ['does not set DATABASE_URL', () => job('')],
    ['Set DATABASE_URL', () => ({ ...job(), RADIOPRINT_SETTINGS: join(site.folder, 'absent') })],
    ['RADIOPRINT_CHECKOUT', () => ({ ...job(), SLURM_SUBMIT_DIR: site.folder })],
  ])('refuses, and says "%s"', (message, environment) =>
    expect(runProgram([SCRIPT], environment())).toMatchObject({ status: 2, stderr: expect.stringContaining(message) }),
  );
});
