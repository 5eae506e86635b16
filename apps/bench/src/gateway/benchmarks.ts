import type { Benchmark } from '../benchmark.js';

export const GATEWAY_BENCHMARKS: Readonly<Record<string, Benchmark>> = {};
