import { ZERO, type Complex } from '../iq.js';
import { quantile } from '../quantile.js';

/** The mean and variance of each run of samples. */
export interface Blocks {
  readonly re: Float64Array;
  readonly im: Float64Array;
  readonly variance: Float64Array;
}

export interface NoiseFloor {
  /** The receiver's DC offset. */
  readonly offset: Complex;
  /** Mean power about that offset while nothing is sent. */
  readonly power: number;
}

/** The floor is found as long as the channel is idle for this share of the time. */
const IDLE_SHARE = 0.02;
/** Blocks within this factor of the quietest count as idle. */
const IDLE_SPREAD = 3;
/** Constant stretches rarer than this are lost samples or padding, and say nothing about the noise. */
const DROPOUT_SHARE = 0.25;
/** Sorting more blocks than this would cost more than all the rest, and add no useful precision. */
const SURVEYED_BLOCKS = 4096;

export function measureBlocks(iq: Float32Array, window: number): Blocks {
  const count = Math.ceil(iq.length / (2 * window));
  const blocks = { re: new Float64Array(count), im: new Float64Array(count), variance: new Float64Array(count) };
  for (let block = 0; block < count; block++) {
    const from = 2 * window * block;
    const to = Math.min(iq.length, from + 2 * window);
    // Summing about the first sample makes the variance of a constant exactly 0.
    const firstRe = iq[from];
    const firstIm = iq[from + 1];
    let sumRe = 0;
    let sumIm = 0;
    let energy = 0;
    for (let i = from; i < to; i += 2) {
      const re = iq[i] - firstRe;
      const im = iq[i + 1] - firstIm;
      sumRe += re;
      sumIm += im;
      energy += re * re + im * im;
    }
    const weight = 2 / (to - from);
    blocks.re[block] = firstRe + sumRe * weight;
    blocks.im[block] = firstIm + sumIm * weight;
    blocks.variance[block] = (energy - (sumRe * sumRe + sumIm * sumIm) * weight) * weight;
  }
  return blocks;
}

export function blockPower({ re, im, variance }: Blocks, block: number, offset: Complex): number {
  return variance[block] + (re[block] - offset.re) ** 2 + (im[block] - offset.im) ** 2;
}

/** Those of the `candidates` whose power about `offset` is near the lowest. */
function idleBlocks(blocks: Blocks, candidates: number[], offset: Complex): number[] {
  const powers = candidates.map((block) => blockPower(blocks, block, offset));
  const limit = IDLE_SPREAD * quantile(powers.length, (i) => powers[i], IDLE_SHARE);
  return candidates.filter((_, i) => powers[i] <= limit);
}

function floorAmong(blocks: Blocks, candidates: number[]): NoiseFloor {
  const median = (of: number[], value: (block: number) => number) => quantile(of.length, (i) => value(of[i]), 0.5);
  const weakest = idleBlocks(blocks, candidates, ZERO);
  const offset = { re: median(weakest, (block) => blocks.re[block]), im: median(weakest, (block) => blocks.im[block]) };
  const power = median(idleBlocks(blocks, candidates, offset), (block) => blockPower(blocks, block, offset));
  return { offset, power };
}

/** step²/12, taking the smallest change from one sample to the next as the converter's step. */
function quantizationPower(iq: Float32Array): number {
  let step = Infinity;
  for (let i = 2; i < iq.length; i++) {
    const change = Math.abs(iq[i] - iq[i - 2]);
    if (change > 0 && change < step) step = change;
  }
  return step ** 2 / 12;
}

/** The floor of `iq`, whose blocks these are. Its power is infinite if the samples never change. */
export function estimateNoiseFloor(iq: Float32Array, blocks: Blocks, burstRatio: number): NoiseFloor {
  const { variance } = blocks;
  const length = Math.min(variance.length, SURVEYED_BLOCKS);
  const surveyed = Array.from({ length }, (_, i) => Math.floor((i * variance.length) / length));
  const isLive = (block: number) => variance[block] !== 0;
  const constant = surveyed.filter((block) => !isLive(block));
  if (constant.length === 0) return floorAmong(blocks, surveyed);

  const live = surveyed.filter((block) => isLive(block - 1) && isLive(block) && isLive(block + 1));
  if (constant.length < DROPOUT_SHARE * length && live.length > 0) {
    const floor = floorAmong(blocks, live);
    const hasBurst = variance.some(
      (_, block) => isLive(block) && blockPower(blocks, block, floor.offset) > burstRatio * floor.power,
    );
    if (hasBurst) return floor;
  }
  // The noise is squelched, or below the converter's last bit.
  return { offset: floorAmong(blocks, constant).offset, power: quantizationPower(iq) };
}

/** Whether `floor` is really a burst that fills its segment, judging by the floor of the segment before. */
export function isBurstOver(floor: NoiseFloor, before: NoiseFloor, ratio: number): boolean {
  const powerAbout = ({ offset, power }: NoiseFloor, { re, im }: Complex) =>
    (power === Infinity ? 0 : power) + (offset.re - re) ** 2 + (offset.im - im) ** 2;
  return powerAbout(floor, before.offset) > ratio * before.power && powerAbout(floor, ZERO) > powerAbout(before, ZERO);
}
