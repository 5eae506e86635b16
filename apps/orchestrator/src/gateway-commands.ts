import type { Command } from 'commander';

export function addGatewayCommands(program: Command): void {
  void program;
}
