import { multiplySample } from '../iq.js';

export interface Amplifier {
  /** The amplitude that the output approaches. */
  readonly saturation: number;
  /** Rapp's p: 2 to 3 is typical of solid-state amplifiers, and a large value is a hard limiter. */
  readonly smoothness: number;
  /** The phase shift at an input amplitude of `saturation`. */
  readonly phaseRad?: number;
}

/**
 * Rapp's AM/AM curve and Saleh's AM/PM curve, in place. With u = |x|/saturation, the gain is (1 + u^2p)^(−1/2p) and the
 * phase shift is phaseRad·2u²/(1 + u²).
 */
export function applyAmplifier(iq: Float32Array, { saturation, smoothness, phaseRad = 0 }: Amplifier): void {
  for (let i = 0; i < iq.length; i += 2) {
    const drive = (iq[i] ** 2 + iq[i + 1] ** 2) / saturation ** 2;
    if (drive === 0) continue;
    // ln(1 + e^x), in the form that cannot overflow.
    const x = smoothness * Math.log(drive);
    const gain = Math.exp((Math.max(x, 0) + Math.log(1 + Math.exp(-Math.abs(x)))) * (-0.5 / smoothness));
    const phase = (phaseRad * 2 * drive) / (1 + drive);
    multiplySample(iq, i, gain * Math.cos(phase), gain * Math.sin(phase));
  }
}
