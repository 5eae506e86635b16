import { alignColumns } from '../output.js';
import type { Finding } from './findings.js';
import type { Machine } from './machine.js';

const HEADER = ['engine', 'device', 'status', 'network', 'ms/step', 'speed', 'loss gap', 'feature gap'];

function rowsOf({ engine, device, status, networks }: Finding): string[][] {
  if (networks.length === 0) return [[engine, device, status]];
  return networks.map(({ network, stepMs, speedup, lossGap, featureGap }) => [
    ...[engine, device, status, network, stepMs.toFixed(1), speedup === null ? '' : `${speedup.toFixed(2)}x`],
    ...[lossGap, featureGap].map((gap) => (gap === 0 ? '0' : (gap?.toExponential(1) ?? ''))),
  ]);
}

export function formatDiagnosis(machine: Machine, findings: Finding[]): string {
  return [
    `Node ${machine.node} on ${machine.platform}; ${machine.cpu}; cores: ${machine.cores}`,
    `NVIDIA GPUs: ${machine.nvidiaGpus.join('; ') || 'none listed by nvidia-smi'}`,
    '',
    alignColumns([HEADER, ...findings.flatMap(rowsOf)]),
    '',
    'Speed and gaps are against onnx on one CPU thread.',
    '',
    ...findings.map(({ engine, device, runtime, message }) => `${engine} on ${device}: ${message ?? runtime}`),
  ].join('\n');
}
