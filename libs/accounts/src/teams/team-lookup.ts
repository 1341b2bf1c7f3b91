import { Injectable } from '@nestjs/common';
import { ConfigStore } from '@sluice/config';
import { invalidRequest, type GatewayError } from '@sluice/core';
import { AccountDirectory } from '../account-directory';
import type { AccountTransaction } from '../account-transaction';
import { teamIdOf } from './team-row';

/** Finds the declared or stored team that an edit names, as its transaction sees it. */
@Injectable()
export class TeamLookup {
  constructor(
    private readonly config: ConfigStore,
    private readonly directory: AccountDirectory,
  ) {}

  async findId(transaction: AccountTransaction, name: string): Promise<string | undefined> {
    if (this.config.current.access.teams.some((team) => team.name === name)) return this.directory.team(name)?.id;
    const stored = await transaction.teams.findByName(name);
    return stored && teamIdOf(stored);
  }

  /** Returns the ids of those of these teams that exist. */
  async findIds(transaction: AccountTransaction, names: readonly string[]): Promise<string[]> {
    const ids: string[] = [];
    for (const name of names) {
      const id = await this.findId(transaction, name);
      if (id !== undefined) ids.push(id);
    }
    return ids;
  }

  /** Throws a 400 for the field `param` if there is no such team. */
  async requireId(transaction: AccountTransaction, name: string, param: string): Promise<string> {
    const id = await this.findId(transaction, name);
    if (id === undefined) throw noSuchTeam(name, param);
    return id;
  }
}

export function noSuchTeam(name: string, param: string): GatewayError {
  return invalidRequest('team_not_found', `There is no team "${name}". Create it first.`, param);
}
