import type { Command } from 'commander';
import { addAdjustmentCommands } from './adjustments';
import { addCatalogCommands, addEncryptionCommands } from './catalog';
import { addOrganizationCommands, addProviderBudgetCommands, addTagCommands } from './company';
import { addCustomerCommands } from './customers';
import { addKeyCommands } from './keys';
import { addMcpServerCommands } from './mcp-servers';
import { addMemberCommands } from './members';
import { addDrainCommands, addModelCommands } from './models';
import { addProviderCommands } from './providers';
import { addRefusalsCommand } from './refusals';
import { addRepricingCommands } from './repricings';
import { addTeamCommands } from './teams';
import { addUsageCommand } from './usage';
import { addUserCommands } from './users';

/** Adds the commands that call a running gateway's admin API. */
export function addAdminCommands(program: Command): void {
  const command = (name: string, description: string): Command =>
    program.command(name).description(description).hook('preSubcommand', refuseUnknownSubcommand);
  addKeyCommands(command('keys', 'manage keys'));
  addTeamCommands(command('teams', 'manage teams'));
  addUserCommands(command('users', 'manage users'));
  addMemberCommands(command('members', "manage a team's members"));
  addCustomerCommands(command('customers', 'manage the end users that requests name'));
  addTagCommands(command('tags', "manage tags' budgets and limits"));
  addProviderBudgetCommands(command('provider-budgets', 'manage what may be spent at each provider'));
  addOrganizationCommands(command('organization', "manage the whole company's policy and defaults"));
  addProviderCommands(command('providers', 'manage stored providers'));
  addModelCommands(command('models', 'manage stored models'));
  addMcpServerCommands(command('mcp-servers', 'manage stored MCP servers'));
  addDrainCommands(command('drains', 'take targets out of rotation'));
  addCatalogCommands(command('catalog', 'list, roll back and export the stored providers, models and MCP servers'));
  addEncryptionCommands(command('encryption', 'rotate the key that encrypts stored credentials'));
  addUsageCommand(command('usage', 'report usage and cost'));
  addRefusalsCommand(command('refusals', 'count refused requests by account and reason'));
  addRepricingCommands(command('repricings', "apply today's prices to past requests"));
  addAdjustmentCommands(command('adjustments', 'credit or charge accounts'));
}

/** Without this, a misspelt subcommand would be reported as a surplus argument of the default one. */
function refuseUnknownSubcommand(parent: Command, chosen: Command): void {
  const [word] = parent.args;
  if (word === undefined || word === chosen.name() || word.startsWith('-') || chosen.registeredArguments.length > 0)
    return;
  const names = parent.commands.map((command) => command.name()).join(', ');
  parent.error(`error: unexpected '${word}'. The subcommands of ${parent.name()} are ${names}.`);
}
