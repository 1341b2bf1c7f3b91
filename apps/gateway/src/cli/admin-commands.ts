import type { Command } from 'commander';
import { addKeyCommands } from './keys';
import { addTeamCommands } from './teams';
import { addUsageCommand } from './usage';

/** Adds the commands that call a running gateway's admin API. */
export function addAdminCommands(program: Command): void {
  addKeyCommands(program.command('keys').description("manage a running gateway's keys"));
  addTeamCommands(program.command('teams').description("manage a running gateway's teams"));
  addUsageCommand(program.command('usage').description("report a running gateway's usage and cost"));
}
