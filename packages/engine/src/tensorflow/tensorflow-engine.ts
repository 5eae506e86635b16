import { createRequire } from 'node:module';
import { messageOf } from '@radioprint/core';
import { createEagerProgram } from '../eager.js';
import type { Engine, EngineOptions, TensorFlow } from '../engine.js';
import { EngineUnavailableError } from '../errors.js';
import { processorOf } from '../processors.js';
import { BACKEND, registerBackend, type Binding } from './backend.js';
import { describeMissing, findInstallations, INSTALL_COMMAND, type Installation } from './locations.js';

interface Runtime extends EngineOptions {
  readonly installation: Installation;
  readonly binding: Binding;
}

/** libtensorflow settles its device and its threads as it loads, and cannot be unloaded. */
let runtime: Runtime | undefined;

function startRuntime(tf: TensorFlow, { device, threads }: EngineOptions): Runtime {
  const setup = process.env.RADIOPRINT_TENSORFLOW;
  const installations = findInstallations(setup);
  if (installations.length === 0) throw new EngineUnavailableError(describeMissing(setup));
  // npm's library loads without the CUDA 11.2 that it needs, and then no other can be tried.
  if (device === 'cuda') installations.reverse();

  Object.assign(process.env, {
    TF_NUM_INTRAOP_THREADS: String(threads),
    TF_NUM_INTEROP_THREADS: '1',
    OMP_NUM_THREADS: String(threads),
    // The binding takes any GPU that it sees.
    ...(device === 'cpu' && { CUDA_VISIBLE_DEVICES: '-1' }),
  });
  const failures: string[] = [];
  for (const installation of installations) {
    try {
      const binding = createRequire(import.meta.url)(installation.binding) as Binding;
      registerBackend(tf, installation, binding);
      return { device, threads, installation, binding };
    } catch (error) {
      failures.push(`${installation.binding}: ${messageOf(error)}`);
    }
  }
  const fix = /GLIBCXX|CXXABI|GCC_\d/.test(failures.join())
    ? "Start this process with engineEnvironment('tensorflow', home) in its environment."
    : `Run "${INSTALL_COMMAND}" to set it up afresh.`;
  throw new EngineUnavailableError(`The tensorflow engine did not load. ${fix}\n${failures.join('\n')}`);
}

export async function createTensorflowEngine({ device, threads }: EngineOptions): Promise<Engine> {
  if (device === 'webgpu') {
    throw new EngineUnavailableError('The tensorflow engine runs on cpu or cuda. For webgpu, use the onnx engine.');
  }
  const { tf } = await import('../tensorflow-js.js');
  runtime ??= startRuntime(tf, { device, threads });
  const { binding, installation } = runtime;
  const library = `libtensorflow ${binding.TF_Version} from ${installation.origin}`;
  if (runtime.device !== device || runtime.threads !== threads) {
    throw new EngineUnavailableError(
      `This process has started the tensorflow engine with device ${runtime.device} and threads ${runtime.threads}, ` +
        `which libtensorflow cannot change. Start another process for device ${device} and threads ${threads}.`,
    );
  }
  if (device === 'cuda' && !binding.isUsingGpuDevice()) {
    const fix =
      installation.origin === 'npm'
        ? `That build needs CUDA 11.2 and cuDNN 8; for a newer CUDA, run "${INSTALL_COMMAND}".`
        : `Check that nvidia-smi lists a GPU, then run "${INSTALL_COMMAND}" on this machine to get the CUDA build.`;
    throw new EngineUnavailableError(`${library} finds no CUDA device. ${fix}`);
  }
  if (device === 'cpu' && binding.isUsingGpuDevice()) {
    throw new EngineUnavailableError('libtensorflow has taken a GPU. Start this process with CUDA_VISIBLE_DEVICES=-1.');
  }
  return {
    name: 'tensorflow',
    device,
    processor: processorOf(device),
    keepsStateOnGpu: device === 'cuda',
    description: `tfjs-node-gpu ${tf.version_core}, ${library}`,
    compile: (definition) => new Promise((resolve) => resolve(createEagerProgram(tf, BACKEND, definition))),
  };
}
