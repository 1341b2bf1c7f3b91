import { Injectable } from '@nestjs/common';
import { Catalog } from '@sluice/catalog';
import { ConfigStore, type TeamSection, type TeamSettings } from '@sluice/config';
import { conflict, notFound } from '@sluice/core';
import { AccountStore } from '../account-store';
import type { AccountTransaction } from '../account-transaction';
import { checkBudgets, checkGuardrails } from '../check-names';
import { applyPatch } from '../apply-patch';
import { checkVersion, type Versioned } from '../check-version';
import type { EditHook } from '../edit-hook';
import { declaredInConfig } from '../errors';
import type { Requester } from '../requester';
import { teamIdOf, teamSettings, type TeamRow } from './team-row';

/** The number of stored teams is limited because every replica keeps all of them in memory. */
export const MAX_TEAMS = 10_000;

/** Creates, updates and deletes stored teams. */
@Injectable()
export class TeamEditor {
  constructor(
    private readonly store: AccountStore,
    private readonly config: ConfigStore,
    private readonly catalog: Catalog,
  ) {}

  create(
    requester: Requester,
    { name, ...input }: TeamSection & { readonly name: string },
    hook: EditHook<TeamRow> = {},
  ): Promise<TeamRow> {
    checkGuardrails(this.catalog.current, input.guardrails);
    return this.changeTeam(requester, name, async (transaction, before) => {
      if (before !== undefined) throw conflict('team_exists', `There is a team "${name}" already.`);
      if ((await transaction.teams.count()) >= MAX_TEAMS)
        throw conflict('too_many_teams', `The limit is ${MAX_TEAMS} teams.`);
      const fields = { ...input, ...(await hook.prepare?.(transaction, name, undefined)) };
      const { after, changes } = applyPatch<TeamSettings>({}, fields);
      checkBudgets(after);
      const id = await transaction.newTeamId(name);
      const row = { id, name, settings: JSON.stringify(after), created_at: transaction.time, deleted_at: null };
      return transaction.saveTeam(row, { action: 'team.create', changes });
    });
  }

  update(
    requester: Requester,
    name: string,
    { if_version, ...input }: TeamSection & Versioned,
    hook: EditHook<TeamRow> = {},
  ): Promise<TeamRow> {
    checkGuardrails(this.catalog.current, input.guardrails);
    return this.changeTeam(requester, name, async (transaction, before) => {
      if (before === undefined) throw notFound('team', name);
      checkVersion('team', before, if_version);
      const fields = { ...input, ...(await hook.prepare?.(transaction, name, before)) };
      const { after, changes } = applyPatch(teamSettings(before), fields);
      checkBudgets(after);
      if (Object.keys(changes).length === 0) return before;
      return transaction.saveTeam({ ...before, settings: JSON.stringify(after) }, { action: 'team.update', changes });
    });
  }

  delete(requester: Requester, name: string, hook: EditHook<TeamRow> = {}): Promise<TeamRow> {
    return this.changeTeam(requester, name, async (transaction, before) => {
      if (before === undefined) throw notFound('team', name);
      await hook.prepare?.(transaction, name, before);
      const keys = await transaction.keys.count({ teamId: teamIdOf(before) });
      if (keys > 0)
        throw conflict(
          'team_has_keys',
          `The team "${name}" still has keys: ${keys}. Revoke or move them, or block the team.`,
        );
      return transaction.saveTeam({ ...before, deleted_at: transaction.time }, transaction.deletion('team'));
    });
  }

  private async changeTeam(
    requester: Requester,
    name: string,
    work: (transaction: AccountTransaction, before: TeamRow | undefined) => Promise<TeamRow>,
  ): Promise<TeamRow> {
    if (this.config.current.access.teams.some((team) => team.name === name)) throw declaredInConfig('team', name);
    return this.store.transaction(requester.keyId, async (transaction) =>
      work(transaction, await transaction.teams.findByName(name)),
    );
  }
}
