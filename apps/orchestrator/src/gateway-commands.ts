import { Option, type Command } from 'commander';
import { lazily } from './lazily.js';
import { formatOption, wholeNumber } from './options.js';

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

export function addGatewayCommands(program: Command): void {
  addTokenCommands(program);
}
