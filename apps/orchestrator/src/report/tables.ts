import Papa from 'papaparse';
import { alignColumns, printable } from '../output.js';

export type Format = 'table' | 'json' | 'csv' | 'markdown' | 'latex';

export interface Table {
  title: string;
  header: string[];
  rows: string[][];
}

/** Text that a spreadsheet would run as a formula gets a leading quote. Numbers stay numbers, and null is empty. */
export function toCsv(rows: (string | number | boolean | null | undefined)[][]): string {
  return Papa.unparse(rows, { newline: '\n', escapeFormulae: /^[=+\-@\t\r]/ });
}

const oneLine = (text: string) => printable(text).replaceAll('\n', ' ');
const markdownText = (text: string) => oneLine(text).replace(/[\\`*_[\]<>|&~$#]/g, '\\$&');

const LATEX_SYMBOLS: Record<string, string> = {
  '\\': '\\textbackslash{}',
  '~': '\\textasciitilde{}',
  '^': '\\textasciicircum{}',
  '<': '\\textless{}',
  '>': '\\textgreater{}',
  '|': '\\textbar{}',
  '±': '$\\pm$',
  // After `\\`, a bracket or a star would be read as its argument.
  '[': '{[}',
  '*': '{*}',
};
const latexText = (text: string) =>
  oneLine(text).replace(/[\\~^<>|±[*&%$#_{}]/g, (symbol) => LATEX_SYMBOLS[symbol] ?? `\\${symbol}`);

export const TABLE_WRITERS = {
  table: ({ title, header, rows }: Table) => `${printable(title)}\n\n${alignColumns([header, ...rows])}`,

  markdown({ title, header, rows }: Table) {
    const line = (cells: string[]) => `| ${cells.map(markdownText).join(' | ')} |`;
    return [markdownText(title), '', line(header), line(header.map(() => '---')), ...rows.map(line)].join('\n');
  },

  latex({ title, header, rows }: Table) {
    const line = (cells: string[]) => `${cells.map(latexText).join(' & ')} \\\\`;
    return [
      '\\begin{table}',
      '\\centering',
      `\\caption{${latexText(title)}}`,
      `\\begin{tabular}{${'l'.repeat(header.length)}}`,
      '\\toprule',
      line(header),
      '\\midrule',
      ...rows.map(line),
      '\\bottomrule',
      '\\end{tabular}',
      '\\end{table}',
    ].join('\n');
  },
};
