import { findStudy } from '@radioprint/store';
import { withDatabase } from '../connection.js';
import { printReport, type ReportOptions } from '../report/print.js';

export function report(reference: string, options: ReportOptions): Promise<void> {
  return withDatabase(async (db) => printReport(db, await findStudy(db, reference), options));
}
