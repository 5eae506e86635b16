import type { Command } from 'commander';
import { lazily } from '../lazily.js';
import { deviceOption, slotsOption, wholeNumber } from '../options.js';

export function addServeCommand(program: Command): void {
  program
    .command('serve')
    .description('serve the dashboard and its HTTP API, until stopped')
    .option('--host <address>', 'where to listen; anywhere but loopback, every caller needs a token', '127.0.0.1')
    .option('--port <number>', 'the port, or 0 for a free one', wholeNumber(0, 65535), 7373)
    .option('--require-token', 'ask for tokens on loopback too, as behind a proxy or on a shared machine')
    .option('--worker', 'compute submitted studies that no worker serves (default with the embedded database)')
    .option('--no-worker', 'leave them to `radioprint worker`')
    .addOption(deviceOption())
    .addOption(slotsOption())
    .action(lazily(() => import('./serve.js'), 'serve'));
}
