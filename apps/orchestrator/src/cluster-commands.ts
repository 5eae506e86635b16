import { InvalidArgumentError, Option, type Command } from 'commander';
import { lazily } from './lazily.js';
import { addStudyOptions, deviceOption, parseNumber, slotsOption, wholeNumber } from './options.js';
import { DEFAULT_PORT, DEFAULT_TIMINGS } from './worker/settings.js';

const WEEK_SECONDS = 7 * 24 * 3600;

const priorityOption = () =>
  new Option('--priority <number>', 'a higher one goes first; a new study has 0').argParser(wholeNumber(-100, 100));

function secondsOption(flag: string, description: string, least: number): Option {
  const option = new Option(`${flag} <seconds>`, description).argParser((text) => {
    const seconds = parseNumber(text);
    if (seconds >= least && seconds <= WEEK_SECONDS) return seconds;
    throw new InvalidArgumentError(`Give a number of seconds from ${least} to ${WEEK_SECONDS}.`);
  });
  return option.default(DEFAULT_TIMINGS[option.attributeName() as keyof typeof DEFAULT_TIMINGS]);
}

export function addClusterCommands(program: Command): void {
  const submission = () => import('./commands/submit.js');
  addStudyOptions(program.command('submit'))
    .description('store a study for the workers, and return')
    .addOption(priorityOption())
    .option('--exclusive', 'give each task a worker to itself, for timing')
    .option('--no-exclusive', 'undo that')
    .action(lazily(submission, 'submit'));
  program
    .command('worker')
    .description('compute the tasks of submitted studies, until stopped')
    .addOption(deviceOption())
    .addOption(slotsOption())
    .option('--host <address>', 'where to serve /metrics, /health and /live', '127.0.0.1')
    .option('--port <number>', `their port (default: ${DEFAULT_PORT}, or a free one if taken)`, wholeNumber(0, 65535))
    .addOption(secondsOption('--checkpoint-every', "store a training's state this often", 0.01))
    .addOption(secondsOption('--grace', 'on SIGTERM, wait this long for checkpoints', 0))
    .addOption(secondsOption('--stall-timeout', 'end a task that shows no progress for this long', 1))
    .addOption(secondsOption('--lease', 'silent for this long, the worker loses its tasks', 2))
    .addOption(secondsOption('--pause', 'first pause after five failures in a row; 0 for none', 0))
    .addOption(new Option('--task-program <file>').hideHelp())
    .action(lazily(() => import('./commands/worker.js'), 'worker'));
  program
    .command('cancel')
    .description("stop a study's unfinished tasks, unless another study needs them")
    .argument('<name>', 'NAME for every revision, or NAME@REVISION')
    .action(lazily(submission, 'cancel'));
  program
    .command('retry')
    .description('give a cancelled or paused study, and its failed tasks, to the workers again')
    .argument('<name>', 'NAME, or NAME@REVISION')
    .addOption(priorityOption())
    .action(lazily(submission, 'retry'));
}
