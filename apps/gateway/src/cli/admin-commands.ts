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
  const command = (name: string, description: string): Command => program.command(name).description(description);
  addKeyCommands(command('keys', "manage a running gateway's keys"));
  addTeamCommands(command('teams', 'manage its teams'));
  addUserCommands(command('users', 'manage its users'));
  addMemberCommands(command('members', "manage a team's members"));
  addCustomerCommands(command('customers', 'manage the end users that requests name'));
  addTagCommands(command('tags', "manage tags' budgets and limits"));
  addProviderBudgetCommands(command('provider-budgets', 'manage what may be spent at each provider'));
  addOrganizationCommands(command('organization', "manage the whole company's policy and defaults"));
  addProviderCommands(command('providers', 'manage the providers in its database'));
  addModelCommands(command('models', 'manage the models in its database'));
  addMcpServerCommands(command('mcp-servers', 'manage the MCP servers in its database'));
  addDrainCommands(command('drains', 'take targets out of rotation'));
  addCatalogCommands(command('catalog', 'list, roll back and export the stored providers, models and MCP servers'));
  addEncryptionCommands(command('encryption', 'rotate the key that encrypts stored credentials'));
  addUsageCommand(command('usage', 'report usage and cost'));
  addRefusalsCommand(command('refusals', 'count refused requests by account and reason'));
  addRepricingCommands(command('repricings', "apply today's prices to past requests"));
  addAdjustmentCommands(command('adjustments', 'credit or charge accounts'));
}
