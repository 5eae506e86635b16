import { InputError, messageOf } from '@radioprint/core';
import { z } from 'zod';
import type { Bytes } from '../io/bytes.js';
import { readText } from '../io/text.js';

// Some writers quote their numbers.
const number = z.union([z.number(), z.string().min(1).pipe(z.coerce.number())]);
const count = number.pipe(z.number().int().min(0));

const metadataSchema = z.object({
  global: z.looseObject({
    'core:datatype': z.string(),
    'core:sample_rate': number.nullish(),
    'core:num_channels': count.pipe(z.number().min(1).max(1024)).default(1),
    'core:offset': count.default(0),
    'core:trailing_bytes': count.default(0),
    'core:sha512': z.string().nullish(),
    'core:dataset': z
      .string()
      .regex(/^[^/\\\0]+$/, 'expected the name of a file in the same folder')
      .optional(),
    'core:metadata_only': z.boolean().optional(),
  }),
  captures: z
    .array(z.looseObject({ 'core:sample_start': count.default(0), 'core:header_bytes': count.default(0) }))
    .default([]),
  annotations: z
    .array(z.looseObject({ 'core:sample_start': count.default(0), 'core:sample_count': count.optional() }))
    .default([]),
});

export type Metadata = z.infer<typeof metadataSchema> & {
  /** Whether it was nested under `_metadata`, as ORACLE's is. */
  wrapped: boolean;
};

export function parseMetadata(bytes: Bytes): Metadata {
  const text = readText(bytes);
  let json: { _metadata?: unknown } | null;
  try {
    json = JSON.parse(text) as typeof json;
  } catch (error) {
    throw new InputError(`The SigMF metadata is not valid JSON (${messageOf(error)}). Repair it or copy it again.`);
  }
  const parsed = metadataSchema.safeParse(json?._metadata ?? json);
  if (parsed.success) return { ...parsed.data, wrapped: json?._metadata !== undefined };
  const [{ path, message }] = parsed.error.issues;
  throw new InputError(`The SigMF metadata needs a correction at ${path.join('.') || 'its top level'}: ${message}.`);
}
