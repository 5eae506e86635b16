/** The caller's input is at fault, so trying again cannot help. The message names the field or file, and the fix. */
export class InputError extends Error {
  override readonly name = 'InputError';
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
