import type { ProbeOutcome, Target, Trial } from './probe.js';

export interface NetworkCheck {
  readonly network: string;
  readonly stepMs: number;
  /** The reference's step time over this one. Null, like the gaps, when the reference did not train. */
  readonly speedup: number | null;
  /** The largest relative difference from the reference's loss at any step. */
  readonly lossGap: number | null;
  /** The relative distance between the two trained networks' features. */
  readonly featureGap: number | null;
}

export interface Finding extends Target {
  /** `missing`: not installed, or no such device. `failed`: it is there and does not work. */
  readonly status: 'ok' | 'missing' | 'failed';
  readonly runtime?: string;
  readonly networks: NetworkCheck[];
  /** What is wrong, and the fix. */
  readonly message?: string;
}

// Rounding each product's operands as a GPU's TensorFloat-32 does gives gaps of 2e-5 and 2e-3. A mirrored convolution
// gradient gives the ResNet 2e-2 and 5e-2 or more.
const LOSS_TOLERANCE = 1e-3;
const FEATURE_TOLERANCE = 0.02;

function compare({ network, stepMs, losses, features }: Trial, reference: Trial | undefined): NetworkCheck {
  if (!reference) return { network, stepMs, speedup: null, lossGap: null, featureGap: null };
  const differences = reference.features.map((value, i) => features[i] - value);
  return {
    network,
    stepMs,
    speedup: reference.stepMs / stepMs,
    lossGap: Math.max(...reference.losses.map((loss, step) => Math.abs(losses[step] / loss - 1))),
    featureGap: Math.hypot(...differences) / Math.hypot(...reference.features),
  };
}

function faultOf({ losses }: Trial, { network, lossGap, featureGap }: NetworkCheck): string[] {
  const [first, last] = [losses[0], losses[losses.length - 1]];
  if (!(last < first)) return [`${network} did not learn: its loss went from ${first} to ${last}.`];
  if (lossGap === null || featureGap === null) return [`${network} has no CPU result to be checked against.`];
  if (lossGap <= LOSS_TOLERANCE && featureGap <= FEATURE_TOLERANCE) return [];
  return [
    `${network} disagrees with onnx on the CPU: losses by ${lossGap.toPrecision(2)} (limit ${LOSS_TOLERANCE}), ` +
      `features by ${featureGap.toPrecision(2)} (limit ${FEATURE_TOLERANCE}).`,
  ];
}

/** `reference` is the outcome of the onnx engine on the CPU. `target`'s engine is installed. */
export function judge(target: Target, outcome: ProbeOutcome, reference: ProbeOutcome): Finding {
  if (outcome.kind !== 'trained') {
    // Every machine has a CPU, so an installed engine that cannot use it is broken.
    const status = outcome.kind === 'unavailable' && target.device !== 'cpu' ? 'missing' : 'failed';
    return { ...target, status, networks: [], message: outcome.message };
  }
  const expected = reference.kind === 'trained' ? reference.trials : [];
  const networks = outcome.trials.map((trial, i) => compare(trial, expected[i]));
  const faults = outcome.trials.flatMap((trial, i) => faultOf(trial, networks[i]));
  const finding = { ...target, status: 'ok' as const, runtime: outcome.runtime, networks };
  if (faults.length === 0) return finding;
  return { ...finding, status: 'failed', message: `${faults.join(' ')} Use another engine or device.` };
}
