import { compareNames } from '@radioprint/core';
import type { Column } from './layout.js';

/** Collects a column at four bytes a burst. */
export class ColumnBuilder {
  private readonly codeOf = new Map<string, number>();
  private codes = new Int32Array(1024);
  private length = 0;

  append(values: readonly string[]): void {
    if (this.length + values.length > this.codes.length) {
      const grown = new Int32Array(2 * (this.length + values.length));
      grown.set(this.codes);
      this.codes = grown;
    }
    let previous: string | undefined;
    let code = 0;
    for (const value of values) {
      if (value !== previous) {
        code = this.codeOf.get(value) ?? this.codeOf.size;
        this.codeOf.set(value, code);
        previous = value;
      }
      this.codes[this.length++] = code;
    }
  }

  finish(): Column {
    const values = [...this.codeOf.keys()].sort(compareNames);
    const rankOf = new Int32Array(values.length);
    values.forEach((value, rank) => (rankOf[this.codeOf.get(value) ?? 0] = rank));
    const codes = this.codes.subarray(0, this.length);
    for (let i = 0; i < codes.length; i++) codes[i] = rankOf[codes[i]];
    return { values, codes };
  }
}
