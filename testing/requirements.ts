import { existsSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { describe } from '@jest/globals';

/** A path under `../shared`, which holds other people's recordings and is not part of the repository. */
export const sharedPath = (path) => fileURLToPath(new URL(`../../shared/${path}`, import.meta.url));

/** `describe`, skipped with the reason when something optional is missing. In CI nothing is skipped: it fails instead. */
export function describeWith(requirement, available) {
  if (available || process.env.CI) return describe;
  return (title, body) => describe.skip(`${title} (needs ${requirement})`, body);
}

export const describeWithShared = describeWith('../shared', existsSync(sharedPath('data')));

export const describeWithVulkan = describeWith('a Vulkan driver in VK_ICD_FILENAMES', process.env.VK_ICD_FILENAMES);

export const CHROMIUM = process.env.RADIOPRINT_CHROMIUM || '/usr/bin/chromium';

export const describeWithChromium = describeWith('Chromium, or RADIOPRINT_CHROMIUM', existsSync(CHROMIUM));
