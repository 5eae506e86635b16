declare module 'opentype.js' {
  interface Font {
    unitsPerEm: number;
    /** 0 for a character that the font lacks. */
    charToGlyphIndex(character: string): number;
    charToGlyph(character: string): { advanceWidth: number };
  }
  const opentype: { parse(bytes: Uint8Array, options: { lowMemory: boolean }): Font };
  export default opentype;
}
