// An imported study is someone else's claim. Its rows have keys of their own, so no local study ever reuses them.
import type { Study } from '../generated/client.js';

/** The queue of an imported task, which no worker serves, and the start of an imported study's fingerprint. */
export const IMPORTED = 'imported';

export const isImported = ({ fingerprint }: Pick<Study, 'fingerprint'>) => fingerprint.startsWith(`${IMPORTED}:`);
