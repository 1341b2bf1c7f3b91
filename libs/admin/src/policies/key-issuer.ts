import { Injectable } from '@nestjs/common';
import {
  AccountDirectory,
  KeyEditor,
  keySettings,
  teamIdOf,
  toTeam,
  type AccountTransaction,
  type IssuedKey,
  type KeyRow,
  type Team,
} from '@sluice/accounts';
import { Principal, Principals } from '@sluice/auth';
import { Catalog } from '@sluice/catalog';
import { toPolicy, type KeyFields } from '@sluice/config';
import { createAccount, describeAccount, invalidRequest, teamNameOf, type Account } from '@sluice/core';
import { mayUse } from '@sluice/inference';
import { Router } from '@sluice/routing';

/** A reason why a key cannot work, and the field that causes it. */
interface Obstacle {
  readonly field: string;
  readonly message: string;
}

interface Usability {
  readonly obstacles: readonly Obstacle[];
  readonly exampleModel: string | undefined;
}

/** A key with its new secret, and the fields that tell its holder what to expect of it. */
export type AdvisedKey = IssuedKey & { readonly advice: { warnings: string[]; example_model: string | null } };

/** Matches the names that cannot be put into an example of a chat. */
const NOT_FOR_CHAT = /\*|embed|rerank|whisper|tts|transcribe|dall-e|moderation/i;

/** Creates, updates and rotates keys, and finds out whether each can call a model. */
@Injectable()
export class KeyIssuer {
  constructor(
    private readonly editor: KeyEditor,
    private readonly directory: AccountDirectory,
    private readonly principals: Principals,
    private readonly catalog: Catalog,
    private readonly router: Router,
  ) {}

  create(
    principal: Principal,
    { if_usable, ...key }: KeyFields & { readonly name: string; readonly if_usable?: boolean },
  ): Promise<AdvisedKey> {
    return this.issue((inspect) => this.editor.create(principal, key, { inspect }), if_usable);
  }

  update(
    principal: Principal,
    id: string,
    { if_usable, ...change }: Parameters<KeyEditor['update']>[2] & { readonly if_usable?: boolean },
  ): Promise<KeyRow> {
    const inspect = async (transaction: AccountTransaction, row: KeyRow): Promise<void> =>
      checkUsable(await this.usabilityOf(transaction, row));
    return this.editor.update(principal, id, change, if_usable ? { inspect } : {});
  }

  rotate(principal: Principal, id: string, graceMs: number): Promise<AdvisedKey> {
    return this.issue((inspect) => this.editor.rotate(principal, id, graceMs, { inspect }));
  }

  private async issue(
    save: (inspect: (transaction: AccountTransaction, row: KeyRow) => Promise<void>) => Promise<IssuedKey>,
    mustBeUsable = false,
  ): Promise<AdvisedKey> {
    let usability: Usability = { obstacles: [], exampleModel: undefined };
    const issued = await save(async (transaction, row) => {
      usability = await this.usabilityOf(transaction, row);
      if (mustBeUsable) checkUsable(usability);
    });
    const warnings = usability.obstacles.map(({ message }) => message);
    return { ...issued, advice: { warnings, example_model: usability.exampleModel ?? null } };
  }

  private async usabilityOf(transaction: AccountTransaction, row: KeyRow): Promise<Usability> {
    const settings = keySettings(row);
    const key = createAccount('key', row.id, settings.name, toPolicy(settings));
    const team = row.team === null ? undefined : await this.teamWithId(transaction, row.team);
    const user = row.user_id === null ? undefined : await transaction.users.findById(row.user_id);
    if (team !== undefined && user?.memberships.every((member) => member.team !== team.id)) {
      const message = `The key's user is not a member of the team "${team.name}".`;
      return { obstacles: [{ field: 'user', message }], exampleModel: undefined };
    }
    const accounts = this.principals.accountsOf({ key, user, team });
    const obstacles = accounts
      .filter((account) => account !== key && account.policy.blocked)
      .map((account) => ({
        field: account.kind === 'team' ? 'team' : 'user',
        message: `The key cannot be used while ${describeAccount(account)} is blocked.`,
      }));
    if (settings.expires_at !== undefined && Date.parse(settings.expires_at) <= transaction.time)
      obstacles.push({ field: 'expires_at', message: 'The key has already expired.' });
    const names = this.namesToTry(accounts);
    const mayCall = this.mayCall(accounts);
    const hasOtherUse = Boolean(settings.role ?? (settings.tools?.length || settings.raw_providers?.length));
    const isRestricted = accounts.some(({ policy }) => policy.models !== undefined);
    if (isRestricted && (settings.models?.length || !hasOtherUse) && !names.some(mayCall))
      obstacles.push({
        field: 'models',
        message: `The key can call no model, because ${this.whyNoModel(accounts, names)}.`,
      });
    return { obstacles, exampleModel: names.find((name) => !NOT_FOR_CHAT.test(name) && mayCall(name)) };
  }

  /** Reads a stored team from the database, because this replica may not have seen its last change yet. */
  private async teamWithId({ teams }: AccountTransaction, id: string): Promise<Team | undefined> {
    const declared = this.directory.declaredTeams.find((team) => team.id === id);
    const row = declared ? undefined : await teams.findByName(teamNameOf(id));
    return row !== undefined && teamIdOf(row) === id ? toTeam(row) : declared;
  }

  /** A pattern is tried as if it were a name, which any wider pattern matches. */
  private namesToTry(accounts: readonly Account[]): string[] {
    const served = this.catalog.current.models.flatMap(({ name, aliases }) => [name, ...aliases]);
    return [...new Set([...served, ...accounts.flatMap(({ policy }) => policy.models ?? [])])];
  }

  private mayCall(accounts: readonly Account[]): (name: string) => boolean {
    const principal = new Principal('', accounts);
    return (name) => {
      const route = this.router.find(name);
      return route !== undefined && mayUse(principal, name, route);
    };
  }

  /** Names the first account whose list leaves no model. The key's own account is the first of `accounts`. */
  private whyNoModel(accounts: readonly Account[], names: readonly string[]): string {
    const account = accounts.find(
      ({ policy }, i) => policy.models !== undefined && !names.some(this.mayCall(accounts.slice(0, i + 1))),
    ) as Account;
    if (account.kind !== 'key') return `${describeAccount(account)} allows none of its models`;
    return account.policy.models?.length === 0 ? 'its list of models is empty' : 'none of its models exists';
  }
}

function checkUsable({ obstacles }: Usability): void {
  const [first] = obstacles;
  if (first !== undefined)
    throw invalidRequest('key_unusable', obstacles.map(({ message }) => message).join(' '), first.field);
}
