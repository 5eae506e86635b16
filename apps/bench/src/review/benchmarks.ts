import type { Benchmark } from '../benchmark.js';

export const REVIEW_BENCHMARKS: Readonly<Record<string, Benchmark>> = {};
