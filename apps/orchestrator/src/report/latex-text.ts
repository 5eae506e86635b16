// Text for LaTeX that needs no package or font beyond a plain article's.

const pairs = (text: string) =>
  Object.fromEntries(
    text
      .trim()
      .split(/\s+/)
      .map((pair) => [pair[0], pair.slice(1)]),
  );

const ASCII: Record<string, string> = {
  '\\': '\\textbackslash{}',
  '~': '\\textasciitilde{}',
  '^': '\\textasciicircum{}',
  '<': '\\textless{}',
  '>': '\\textgreater{}',
  '|': '\\textbar{}',
  // Babel gives this a meaning in some languages.
  '"': '\\texttt{\\char34}',
  // After `\\`, a bracket or a star would be read as its argument.
  '[': '{[}',
  '*': '{*}',
  '`': '{}`',
};

const LETTERS = pairs('ßss æae ÆAE œoe ŒOE øo ØO łl ŁL ıi –textendash —textemdash …dots ‘lq ’rq');

const MATHEMATICS = pairs(`
  ±pm †dagger ‡ddagger ×times ·cdot ≤leq ≥geq ≈approx ≠neq →rightarrow ∞infty µmu
  αalpha βbeta γgamma δdelta εvarepsilon ζzeta ηeta θtheta ιiota κkappa λlambda μmu νnu ξxi πpi ρrho σsigma τtau
  υupsilon φvarphi χchi ψpsi ωomega ΓGamma ΔDelta ΘTheta ΛLambda ΞXi ΠPi ΣSigma ΦPhi ΨPsi ΩOmega`);

const ACCENTS = pairs(
  '\u0300` \u0301\' \u0302^ \u0303~ \u0304= \u0306u \u0307. \u0308" \u030Ar \u030BH \u030Cv \u0323d \u0327c',
);

function beyondAscii(character: string): string {
  if (character in LETTERS) return `\\${LETTERS[character]}{}`;
  if (character in MATHEMATICS) return `$\\${MATHEMATICS[character]}$`;
  if (/\s/.test(character)) return ' ';
  const [letter, ...marks] = character.normalize('NFD');
  if (/[a-z]/i.test(letter) && marks.length === 1 && marks[0] in ACCENTS) return `\\${ACCENTS[marks[0]]}{${letter}}`;
  // XeTeX and LuaTeX can set any script, given a font. pdfTeX would stop, so it gets the character's number.
  const number = `{[}U+${character.codePointAt(0)!.toString(16).toUpperCase().padStart(4, '0')}]`;
  return /\p{C}|\uFFFD/u.test(character) ? number : `\\ifdefined\\Umathcode ${character}\\else${number}\\fi{}`;
}

export const latexText = (text: string) =>
  text.normalize('NFC').replace(/[\\~^<>|"[*`&%$#_{}]|-(?=-)|[^ -~]/gu, (character) => {
    if (character === '-') return '-{}';
    return character > '~' || character < ' ' ? beyondAscii(character) : (ASCII[character] ?? `\\${character}`);
  });
