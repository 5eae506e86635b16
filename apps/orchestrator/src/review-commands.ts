import { Option, type Command } from 'commander';
import { lazily } from './lazily.js';
import { collect, deviceOption, formatOption, wholeNumber } from './options.js';

const subcommand = (program: Command, name: string) => program.commands.find((command) => command.name() === name)!;

function addArchiveCommands(study: Command): void {
  study
    .command('export')
    .description("write a study's settings, results, weights and scores to one archive")
    .argument('<name>', 'NAME, or NAME@REVISION')
    .argument('[file]', 'by default, NAME.study.gz')
    .option('--datasets', 'include the bursts')
    .option('--keep-private', 'include folders, host names and error messages')
    .option('--force', 'replace the file if it exists')
    .action(lazily(() => import('./commands/archive.js'), 'exportStudy'));
  study
    .command('import')
    .description('open an archive, apart from the results computed here')
    .argument('<file>')
    .option('--name <name>', "in place of the study's own")
    .action(lazily(() => import('./commands/archive.js'), 'importStudy'));
}

/** `study` must be there already. */
export function addReviewCommands(program: Command): void {
  program
    .command('query')
    .description('stream the runs of any studies, with their settings and metrics')
    .argument('[studies...]', 'NAME, or NAME@REVISION (default: every revision of every study)')
    .option('--where <condition>', "as in loss.kind=aam,cosface or 'f1>=0.8'; may be repeated", collect, [])
    .option('--fields <names>', 'the columns, separated by commas (default: all)')
    .option('--limit <count>', 'at most this many runs', wholeNumber(0, 1e12))
    .addOption(new Option('--format <format>', "by default the file's, or csv").choices(['csv', 'jsonl', 'parquet']))
    .option('--out <file>', 'write a file, in place of standard output')
    .option('--force', 'replace the file if it exists')
    .action(lazily(() => import('./commands/query.js'), 'query'));
  program
    .command('verify')
    .description("recompute a run's metrics from its stored scores; exit 1 if any differs")
    .argument('[runs...]', 'ids from `report NAME --runs`')
    .option('--study <name>', 'every run of this study')
    .option('--retrain', 'repeat the whole run from its seed')
    .addOption(deviceOption())
    .addOption(formatOption('table', 'json'))
    .action(lazily(() => import('./commands/verify.js'), 'verify'));
  addArchiveCommands(subcommand(program, 'study'));
}
