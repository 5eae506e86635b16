import type { Benchmark } from '../benchmark.js';
import { accuracyBenchmark, spoofingBenchmark } from './decisions.js';
import { PAPER_METHOD } from './site.js';
import { speedBenchmark } from './speed.js';

export const GATEWAY_BENCHMARKS: Readonly<Record<string, Benchmark>> = {
  gateway: speedBenchmark,
  'gateway-accuracy': accuracyBenchmark(PAPER_METHOD),
  'gateway-accuracy-recommended': accuracyBenchmark({ method: 'recommended' }),
  'gateway-spoofing': spoofingBenchmark,
};
