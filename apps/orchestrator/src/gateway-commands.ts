import type { EventKind } from '@radioprint/store';
import { Option, type Command } from 'commander';
import { lazily } from './lazily.js';
import { formatOption, wholeNumber } from './options.js';

const DEFAULT_PORT = 8470;
/** Spelt out, because the store takes long to load. */
const EVENT_KINDS: EventKind[] = [
  'created',
  'enrolled',
  'revoked',
  'retraining',
  'swapped',
  'rejected',
  'failed',
  'decisions',
];

function addTokenCommands(program: Command): void {
  const commands = () => import('./commands/token.js');
  const token = program.command('token').description('create, list or revoke tokens for `serve` and `gateway`');
  token
    .command('create')
    .description('print a new token')
    .argument('<name>', 'who or what will hold it')
    .addOption(
      new Option('--role <role>', 'read studies; also submit them; authenticate bursts; also enrol and revoke')
        .choices(['reviewer', 'member', 'client', 'operator'])
        .makeOptionMandatory(),
    )
    .option('--days <count>', 'let it expire after this long', wholeNumber(1, 36_500))
    .action(lazily(commands, 'create'));
  token
    .command('list')
    .description('list the tokens, without their secrets')
    .addOption(formatOption('table', 'json'))
    .action(lazily(commands, 'list'));
  token.command('revoke').description('make a token useless').argument('<name>').action(lazily(commands, 'revoke'));
}

function addGatewayCommand(program: Command): void {
  const gateway = program
    .command('gateway')
    .description('authenticate bursts over HTTP with a run, while transmitters are enrolled and revoked')
    .argument('[run]', "a run's id, or a gateway's name; by default the only gateway")
    .option('--name <name>', "for a new gateway (default: the run's id)")
    .option('--host <address>', 'where to listen; anywhere but loopback, every request needs a token', '127.0.0.1')
    .option('--port <number>', '0 takes a free one', wholeNumber(0, 65535), DEFAULT_PORT)
    .option('--require-token', 'ask for tokens on loopback too, as behind a proxy')
    .option('--worker', 'retrain in this process too (default: with the embedded database)')
    .option('--no-worker', 'leave retraining to `radioprint worker`')
    .option('--no-retrain', 'let LSH answer for newcomers until a retraining is asked for')
    .action(lazily(() => import('./commands/gateway.js'), 'gateway'));
  const records = () => import('./commands/gateway-records.js');
  gateway
    .command('list')
    .description('list the stored gateways')
    .addOption(formatOption('table', 'json'))
    .action(lazily(records, 'list'));
  gateway
    .command('audit')
    .description("print a gateway's audit log, newest first")
    .argument('[name]')
    .addOption(new Option('--kind <kind>', 'default: all but decisions').choices(EVENT_KINDS))
    .option('--transmitter <name>', 'only what concerns this one')
    .option('--before <id>', 'only earlier events', wholeNumber(0, Number.MAX_SAFE_INTEGER))
    .option('--limit <count>', 'the most events', wholeNumber(1, 1_000_000), 100)
    .addOption(formatOption('table', 'json'))
    .action(lazily(records, 'audit'));
  gateway
    .command('delete')
    .description('erase a gateway, with its revocations and its audit log')
    .argument('<name>')
    .option('--yes', 'really do so')
    .action(lazily(records, 'remove'));
}

export function addGatewayCommands(program: Command): void {
  program
    .command('model')
    .description('use a trained model elsewhere')
    .command('export')
    .description("write a run's network as ONNX, with its fitted detector")
    .argument('<run>', "a run's id, from `report NAME --runs`")
    .option('--out <folder>', 'default: model-RUN')
    .option('--force', 'overwrite an earlier export')
    .action(lazily(() => import('./commands/model.js'), 'exportRun'));
  addGatewayCommand(program);
  addTokenCommands(program);
}
