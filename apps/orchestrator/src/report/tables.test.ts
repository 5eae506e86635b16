import { expect, test } from '@jest/globals';
import { TABLE_WRITERS, toCsv } from './tables.js';

const tableOf = (cell) => ({ title: 'title', header: ['variant'], rows: [[cell]] });

test('text that looks like a formula stays text in CSV, and a negative number stays a number', () => {
  expect(toCsv([['=1+1', '@a\nb', -0.5, null, 'a,b']])).toBe(`"'=1+1","'@a\nb",-0.5,,"a,b"`);
});

test('text stays text in LaTeX', () => {
  expect(TABLE_WRITERS.latex(tableOf('[\\input{x}] 5% a_b & $'))).toContain(
    '{[}\\textbackslash{}input\\{x\\}] 5\\% a\\_b \\& \\$ \\\\',
  );
});

test('text stays text in Markdown', () => {
  expect(TABLE_WRITERS.markdown(tableOf('a|b\n<i>'))).toContain('| a\\|b \\<i\\> |');
});

test('a control character does not reach the terminal', () => {
  expect(TABLE_WRITERS.table(tableOf('a\x1b[2Jb'))).toContain('a\uFFFD[2Jb');
});
