import { z } from 'zod';

/*
 * The stored form, little-endian throughout:
 *   header    MAGIC, uint32 version
 *   samples   float32 [bursts, ...shape]
 *   codes     int32 [1 + columns, bursts]: indices into the footer's values, transmitters first
 *   footer    UTF-8 JSON
 *   trailer   uint32 length of the footer
 * The index comes last so that writing and hashing take one pass.
 */
export const MAGIC = 'RADIOPRINT\r\n';
export const VERSION = 1;
export const HEADER_BYTES = MAGIC.length + 4;
export const TRAILER_BYTES = 4;

export const footerSchema = z.object({
  shape: z.array(z.number().int().positive()).min(1),
  bursts: z.number().int().positive(),
  transmitters: z.array(z.string()),
  columns: z.array(z.object({ name: z.string(), values: z.array(z.string()) })),
});

export type Footer = z.infer<typeof footerSchema>;

/** Burst i has the value `values[codes[i]]`. */
export interface Column {
  /** Distinct, and sorted by `compareNames`. */
  readonly values: string[];
  readonly codes: Int32Array;
}
