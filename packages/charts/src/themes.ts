export interface Theme {
  readonly background: string;
  readonly ink: string;
  readonly faintInk: string;
  readonly frame: string;
  readonly grid: string;
  /** Of series. The last is the ink's own, and is kept for unknown transmitters where there are any. */
  readonly colours: readonly string[];
  /** Takes the place of the last colour in a series of transmitters. */
  readonly spare: string;
  /** From no share to the whole. */
  readonly shares: readonly string[];
}

export const THEMES = {
  light: {
    background: '#ffffff',
    ink: '#222222',
    faintInk: '#595959',
    frame: '#cccccc',
    grid: '#e6e6e6',
    // Okabe and Ito's palette, which readers with any common colour blindness can tell apart. Its yellow is darkened.
    colours: ['#0072b2', '#e69f00', '#009e73', '#d55e00', '#cc79a7', '#56b4e9', '#bfb000', '#000000'],
    spare: '#882255',
    shares: ['#f0f6fc', '#6baed6', '#08306b'],
  },
  dark: {
    background: '#161b22',
    ink: '#e6edf3',
    faintInk: '#9ea9b5',
    frame: '#3d4551',
    grid: '#2a313b',
    // The same hues, with the darkest lightened.
    colours: ['#2f7fd6', '#e69f00', '#1fb98c', '#ee7430', '#dd8fba', '#56b4e9', '#bfb000', '#ffffff'],
    spare: '#a98bff',
    shares: ['#1c2a3b', '#2f6fad', '#b5dcff'],
  },
} satisfies Record<string, Theme>;

export type ThemeName = keyof typeof THEMES;

export const themeOf = ({ theme = 'light' }: { readonly theme?: ThemeName }): Theme => THEMES[theme];
