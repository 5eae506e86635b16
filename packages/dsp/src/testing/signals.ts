import { readFileSync } from 'node:fs';
import { Random } from '@radioprint/core';
import { sharedPath } from '../../../../testing/requirements.js';
import { addNoise, shiftFrequency } from '../index.js';

/** Written by write_references.py. */
export const references = JSON.parse(readFileSync(new URL('references.json', import.meta.url), 'utf8'));

export const decibels = (ratio) => 10 * Math.log10(ratio);
export const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;
export const magnitudeAt = (iq, n) => Math.hypot(iq[2 * n], iq[2 * n + 1]);
export const phaseAt = (iq, n) => Math.atan2(iq[2 * n + 1], iq[2 * n]);
export const wrap = (angle) => Math.atan2(Math.sin(angle), Math.cos(angle));
export const difference = (a, b) => a.map((value, i) => value - b[i]);

export function tone(samples, frequency = 0, amplitude = 1) {
  const iq = new Float32Array(2 * samples);
  for (let n = 0; n < samples; n++) iq[2 * n] = amplitude;
  shiftFrequency(iq, frequency);
  return iq;
}

export function noise(samples, power = 1, seed = 1) {
  const iq = new Float32Array(2 * samples);
  addNoise(iq, power, new Random(['noise', seed]));
  return iq;
}

/** The power of the spectral line at `frequency`, straight from the definition. */
export function linePower(iq, frequency) {
  let re = 0;
  let im = 0;
  for (let n = 0; n < iq.length / 2; n++) {
    const angle = -2 * Math.PI * frequency * n;
    re += iq[2 * n] * Math.cos(angle) - iq[2 * n + 1] * Math.sin(angle);
    im += iq[2 * n] * Math.sin(angle) + iq[2 * n + 1] * Math.cos(angle);
  }
  return (re * re + im * im) / (iq.length / 2) ** 2;
}

/** The largest absolute difference, or infinity if the lengths differ. */
export function largestError(actual, expected) {
  if (actual.length !== expected.length) return Infinity;
  return actual.reduce((most, value, i) => Math.max(most, Math.abs(value - expected[i])), 0);
}

/** Feeds a stream search in chunks whose sizes, in samples, cycle through `chunks`. */
export function searchAll(search, iq, chunks = [Infinity]) {
  const found = [];
  for (let at = 0, i = 0; at < iq.length; i++) {
    found.push(...search.push(iq.subarray(at, (at += 2 * chunks[i % chunks.length]))));
  }
  return [...found, ...search.finish()];
}

export function readCapture(path, Type, { zero = 0, swapIq = false } = {}) {
  const stored = new Type(new Uint8Array(readFileSync(sharedPath(`data/${path}`))).buffer);
  return new Float32Array(stored.length).map((_, i) => stored[swapIq ? i ^ 1 : i] - zero);
}
