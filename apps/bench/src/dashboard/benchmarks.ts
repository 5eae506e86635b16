import type { Benchmark } from '../benchmark.js';

export const DASHBOARD_BENCHMARKS: Readonly<Record<string, Benchmark>> = {};
