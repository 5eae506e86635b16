import Papa from 'papaparse';
import { alignColumns, printable } from '../output.js';
import { latexText } from './latex-text.js';

export type Format = 'table' | 'json' | 'csv' | 'markdown' | 'latex';

/** Text, or a best value and what follows it. */
export type Entry = string | { bold: string; after: string };

export interface Table {
  title: string;
  header: string[];
  rows: Entry[][];
  /** What the signs in it mean. */
  legend?: string[];
}

/** Text that a spreadsheet would run as a formula gets a leading quote. Numbers stay numbers, and null is empty. */
export function toCsv(rows: (string | number | boolean | null | undefined)[][]): string {
  return Papa.unparse(rows, { newline: '\n', escapeFormulae: /^[=+\-@\t\r]/ });
}

/** A float cannot break across pages, and a very tall one stops TeX. */
const LATEX_ROWS_PER_PAGE = 40;

const oneLine = (text: string) => printable(text).replaceAll('\n', ' ');
const markdownText = (text: string) => oneLine(text).replace(/[\\`*_[\]<>|&~$#]/g, '\\$&');

const written = (entry: Entry, escape: (text: string) => string, embolden: (text: string) => string) =>
  typeof entry === 'string' ? escape(entry) : embolden(escape(entry.bold)) + escape(entry.after);

export const TABLE_WRITERS = {
  table({ title, header, rows, legend = [] }: Table) {
    const plain = rows.map((row) => row.map((entry) => written(entry, String, String)));
    return [printable(title), alignColumns([header, ...plain]), legend.join('\n')].filter(Boolean).join('\n\n');
  },

  markdown({ title, header, rows, legend = [] }: Table) {
    const line = (entries: Entry[]) =>
      `| ${entries.map((entry) => written(entry, markdownText, (text) => `**${text}**`)).join(' | ')} |`;
    const lines = [line(header), line(header.map(() => '---')), ...rows.map(line)];
    return [markdownText(title), lines.join('\n'), ...legend].join('\n\n');
  },

  latex({ title, header, rows, legend = [] }: Table) {
    const escape = (text: string) => latexText(oneLine(text));
    const line = (entries: Entry[]) =>
      `${entries.map((entry) => written(entry, escape, (text) => `\\textbf{${text}}`)).join(' & ')} \\\\`;
    const hasBold = rows.some((row) => row.some((entry) => typeof entry !== 'string'));
    const caption = [`${title}.`, ...(hasBold ? ['Bold: the best mean on the same splits.'] : []), ...legend];
    const float = (page: number) => [
      '\\begin{table}',
      '\\centering',
      `\\caption{${page === 0 ? escape(caption.join(' ')) : 'Continued.'}}`,
      `\\begin{tabular}{${'l'.repeat(header.length)}}`,
      '\\toprule',
      line(header),
      '\\midrule',
      ...rows.slice(page * LATEX_ROWS_PER_PAGE, (page + 1) * LATEX_ROWS_PER_PAGE).map(line),
      '\\bottomrule',
      '\\end{tabular}',
      '\\end{table}',
    ];
    const pages = Math.max(1, Math.ceil(rows.length / LATEX_ROWS_PER_PAGE));
    return Array.from({ length: pages }, (_, page) => float(page).join('\n')).join('\n\\clearpage\n');
  },
};
