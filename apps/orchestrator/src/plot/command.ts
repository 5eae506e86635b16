import { InvalidArgumentError, Option, type Command } from 'commander';
import { collect } from '../options.js';

const KINDS = ['bars', 'lines', 'heatmap', 'confusion', 'tsne', 'distances', 'roc', 'training'] as const;
export type FigureKind = (typeof KINDS)[number];

/** The options that only some kinds of figure take. */
export interface FigureOptions {
  metrics?: string;
  x?: string;
  y?: string;
  series?: string;
  error?: 'std' | 'ci95';
  repeat?: number;
  transmitter?: string;
  points?: number;
}

export interface PlotOptions extends FigureOptions {
  kind?: FigureKind;
  where: string[];
  title?: string;
  out: string[];
}

function parseCount(text: string): number {
  if (/^\d+$/.test(text.trim())) return Number(text);
  throw new InvalidArgumentError('Give a whole number, 0 or more.');
}

export function addPlotCommand(program: Command): void {
  program
    .command('plot')
    .description("draw a study's results as SVG and PNG")
    .argument('<name>', 'NAME, or NAME@REVISION')
    .addOption(new Option('--kind <kind>', "the figure (default: what suits the study's axes)").choices(KINDS))
    .option('--where <axis=value>', 'keep these cells, as in split.authorized=5,10; may be repeated', collect, [])
    .option('--metrics <names>', 'metrics separated by commas, or all')
    .option('--x <axis>', 'the horizontal axis')
    .option('--y <axis>', "a heat map's vertical axis")
    .option('--series <axes>', 'the axes that colour tells apart, separated by commas; the rest make panels')
    .addOption(new Option('--error <spread>', 'what error bars show (default: std)').choices(['std', 'ci95']))
    .option('--repeat <number>', 'which repeat a figure of single runs shows (default: 0)', parseCount)
    .option('--transmitter <name>', 'whose centre distances are measured to (default: the most imitated)')
    .option('--points <count>', 'bursts in a t-SNE map (default: 2000)', parseCount)
    .option('--title <text>', "in place of the study's name")
    .option(
      '--out <file>',
      'a .svg, .png or .json file; may be repeated (default: NAME-KIND.svg and .png)',
      collect,
      [],
    )
    .action(async (name: string, options: PlotOptions) => (await import('./plot.js')).plot(name, options));
}
