// Neither runtime tells which processor it took, so the operating system is asked.
import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { cpus } from 'node:os';
import type { Device } from './engine.js';
import { EngineUnavailableError } from './errors.js';

export const cpuModel = (): string => cpus()[0]?.model.trim() ?? process.arch;

/** A line of comma-separated `fields` for each GPU, or for the one with this index or UUID. None without a driver. */
export function queryNvidiaGpus(fields: readonly string[], id?: string): string[] {
  const query = [`--query-gpu=${fields.join()}`, '--format=csv,noheader', ...(id ? [`--id=${id}`] : [])];
  const { status, stdout } = spawnSync('nvidia-smi', query, { encoding: 'utf8', timeout: 10_000, env: process.env });
  return status === 0 ? stdout.trim().split(/\r?\n/) : [];
}

/** Both engines take the first GPU that they can see. */
function cudaProcessor(): string {
  const id = process.env.CUDA_VISIBLE_DEVICES?.split(',')[0].trim() || '0';
  const models = new Set(queryNvidiaGpus(['name']));
  // Under a batch system, the two programs may number GPUs differently. That matters only if their models differ.
  const [model] = models.size === 1 ? models : queryNvidiaGpus(['name'], id);
  return model ?? `CUDA device ${id}`;
}

const GPU_FILE = /^\/dev\/(dri\/render|nvidia\d|dxg|mali|kgsl)/;
const SOFTWARE_DRIVER = /lvp|lavapipe|swiftshader/i;

function openGpuFile(): string | undefined {
  for (const descriptor of readdirSync('/proc/self/fd')) {
    try {
      const path = readlinkSync(`/proc/self/fd/${descriptor}`);
      if (GPU_FILE.test(path)) return path;
    } catch {
      // It has been closed since it was listed.
    }
  }
  return undefined;
}

/** Mesa installs a software driver beside the real ones, and WebGPU takes that if it finds no GPU. */
function webgpuProcessor(): string {
  const file = process.platform === 'linux' ? openGpuFile() : undefined;
  if (file) return `WebGPU on ${file}`;
  const libraries = process.platform === 'linux' ? readFileSync('/proc/self/maps', 'utf8').match(/libv\w+\.so/g) : null;
  if (!libraries?.some((library) => SOFTWARE_DRIVER.test(library))) return 'WebGPU';

  const named = (process.env.VK_DRIVER_FILES ?? process.env.VK_ICD_FILENAMES)?.split(':');
  if (named?.every((driver) => SOFTWARE_DRIVER.test(driver))) return `software Vulkan on ${cpuModel()}`;
  throw new EngineUnavailableError(
    "WebGPU finds no GPU, only a software Vulkan driver, which runs on the CPU. Install the GPU's Vulkan driver. " +
      'To check results on the software driver, name it alone in VK_ICD_FILENAMES.',
  );
}

/** Call it while the runtime holds the device. Throws EngineUnavailableError if a CPU is standing in for a GPU. */
export function processorOf(device: Device): string {
  return { cpu: cpuModel, cuda: cudaProcessor, webgpu: webgpuProcessor }[device]();
}
