import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { delimiter, dirname, join, resolve } from 'node:path';

export const TFJS_NODE = '@tensorflow/tfjs-node-gpu';
export const INSTALL_COMMAND = 'radioprint doctor --install-tensorflow';

/** One copy of tfjs-node-gpu with a native binding. */
export interface Installation {
  readonly origin: 'npm' | 'conda-forge';
  readonly packageFolder: string;
  readonly binding: string;
}

export function setupFolder(home: string): string {
  return resolve(process.env.RADIOPRINT_TENSORFLOW || join(home, 'tensorflow'));
}

/** The parts of the conda-forge set-up. The binding is written last, so it marks a finished one. */
export function setupLayout(folder: string) {
  return {
    conda: join(folder, 'conda'),
    /** Links to conda's C++ runtime alone, which is newer than the one that Node would load. */
    runtime: join(folder, 'runtime'),
    packageFolder: join(folder, 'node_modules', TFJS_NODE),
    binding: join(folder, 'tfjs_binding.node'),
  };
}

function npmInstallation(): Installation[] {
  const searched = createRequire(import.meta.url).resolve.paths(TFJS_NODE) ?? [];
  const manifest = searched.map((modules) => join(modules, TFJS_NODE, 'package.json')).find(existsSync);
  if (!manifest) return [];
  const packageFolder = dirname(manifest);
  return [{ origin: 'npm', packageFolder, binding: join(packageFolder, 'lib/napi-v8/tfjs_binding.node') }];
}

/** npm's copy first. It has no binding if its install script was skipped or could not download one. */
export function findInstallations(setup: string | undefined): Installation[] {
  const found = npmInstallation();
  if (setup) found.push({ origin: 'conda-forge', ...setupLayout(setup) });
  return found.filter(({ binding }) => existsSync(binding));
}

export function describeMissing(setup: string | undefined): string {
  const second = setup ? `there is none in ${setup}` : 'RADIOPRINT_TENSORFLOW names no other';
  return (
    `The tensorflow engine is not installed: npm has no built ${TFJS_NODE}, and ${second}. ` +
    `Run "${INSTALL_COMMAND}", or use the onnx engine.`
  );
}

/** The loader and libtensorflow read these as they start. A choice that the user has already made is kept. */
export function tensorflowEnvironment(setup: string): Record<string, string> {
  const { env } = process;
  const { runtime, binding } = setupLayout(setup);
  // Not LD_PRELOAD, which cannot hold a path with a space.
  const libraries = [runtime, env.LD_LIBRARY_PATH].filter(Boolean).join(delimiter);
  return {
    RADIOPRINT_TENSORFLOW: setup,
    ...(existsSync(binding) && { LD_LIBRARY_PATH: libraries }),
    TF_ENABLE_ONEDNN_OPTS: env.TF_ENABLE_ONEDNN_OPTS ?? '1',
    // Otherwise the first process takes all of a GPU's memory.
    TF_FORCE_GPU_ALLOW_GROWTH: env.TF_FORCE_GPU_ALLOW_GROWTH ?? 'true',
    // Hides notices, but not the warnings that name a missing CUDA library.
    TF_CPP_MIN_LOG_LEVEL: env.TF_CPP_MIN_LOG_LEVEL ?? '1',
  };
}
