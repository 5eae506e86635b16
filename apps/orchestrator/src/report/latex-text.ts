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
export const latexText = (text: string) =>
  text.replace(/[\\~^<>|±[*&%$#_{}]/g, (symbol) => LATEX_SYMBOLS[symbol] ?? `\\${symbol}`);
