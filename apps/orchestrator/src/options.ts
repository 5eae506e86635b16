import { InvalidArgumentError, Option, type Command } from 'commander';

/** The first format is the default. */
export const formatOption = (...formats: string[]) =>
  new Option('--format <format>', 'how to print the result').choices(formats).default(formats[0]);

export function parseNumber(text: string): number {
  if (text.trim() === '' || !Number.isFinite(Number(text)))
    throw new InvalidArgumentError('Give a number, such as 256 or 2e6.');
  return Number(text);
}

/** For an option that may be repeated. */
export const collect = (next: string, all: string[]) => [...all, next];

export const wholeNumber = (least: number, most: number) => (text: string) => {
  const value = text.trim() === '' ? NaN : Number(text);
  if (Number.isInteger(value) && value >= least && value <= most) return value;
  throw new InvalidArgumentError(`Give a whole number from ${least} to ${most}.`);
};

export function addStudyOptions(command: Command): Command {
  return command
    .argument('<study>', 'a YAML or JSON file, or a built-in name such as quickstart')
    .option('--set <key=value>', 'change a setting, as in training.epochs=5; may be repeated', collect, []);
}

export const slotsOption = () =>
  new Option('--slots <count>', 'tasks at once on each device (default: one per core, or one per GPU)').argParser(
    wholeNumber(1, 1024),
  );

export const deviceOption = () =>
  new Option('--device <devices>', 'cpu, webgpu, or GPUs as in cuda:0,cuda:1').default('cpu');

/** Adds a flag for each import option. That loads the readers, so it waits until `command` is the one called. */
export function addImportOptions(command: Command): Command {
  command.parent!.hook('preSubcommand', async (_parent, called) => {
    if (called !== command) return;
    const { importOptionsSchema } = await import('@radioprint/datasets');
    for (const [key, field] of Object.entries(importOptionsSchema.shape)) {
      const flag = `--${key.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;
      const { type } = field.unwrap();
      const option = new Option(
        type === 'boolean' ? flag : `${flag} <${type === 'number' ? 'number' : 'value'}>`,
        field.description,
      );
      command.addOption(type === 'number' ? option.argParser(parseNumber) : option);
    }
  });
  return command;
}
