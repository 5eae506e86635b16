import { InputError } from '@radioprint/core';
import { z } from 'zod';

/** Fills in defaults, or throws an InputError that names each bad field. */
export function parseSettings<Schema extends z.ZodType>(schema: Schema, input: unknown, of: string): z.output<Schema> {
  const parsed = schema.safeParse(input);
  if (!parsed.success) throw new InputError(`Bad ${of} settings:\n${z.prettifyError(parsed.error)}`);
  return parsed.data;
}
