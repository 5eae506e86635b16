import { findStudy } from '@radioprint/store';
import { withDatabase } from '../connection.js';
import { note, print } from '../output.js';
import { compareStudy, formatComparison, type ComparisonOptions, type Format } from '../report/index.js';

type CompareOptions = Omit<ComparisonOptions, 'baselineStudy'> & { baselineStudy?: string; format: Format };

export async function compare(reference: string, { format, baselineStudy, ...options }: CompareOptions): Promise<void> {
  const comparison = await withDatabase(async (db) =>
    compareStudy(db, await findStudy(db, reference), {
      ...options,
      baselineStudy: baselineStudy === undefined ? undefined : await findStudy(db, baselineStudy),
    }),
  );
  print(formatComparison(comparison, format));
  if (format !== 'json') comparison.notes.forEach((text) => note(text));
}
