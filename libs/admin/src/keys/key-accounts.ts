import { Injectable } from '@nestjs/common';
import { AccountDirectory, AccountStore, canSeeTeamId, userAccount, type UserRow } from '@sluice/accounts';
import { Principals, type Principal } from '@sluice/auth';
import { Spending } from '@sluice/budgets';
import { ConfigStore } from '@sluice/config';
import { limitAt, type Account, type AccountBudget } from '@sluice/core';
import { PolicyViews } from '../policies/policy-views';
import type { PolicyView } from '../policies/policy.dto';
import type { KeyAccountKind, KeyPolicyView, KeyStop, PolicyInEffect } from './key-accounts.dto';
import type { KeyView } from './key.dto';

export interface OwnedKey {
  readonly account: Account;
  readonly teamId: string | null;
  readonly userId: string | null;
  /** The hash of a stored key's current secret. */
  readonly hash?: string;
}

interface Chain {
  /** The key's account, and then the others that its requests are charged to. */
  readonly accounts: readonly Account[];
  readonly user: UserRow | undefined;
  readonly missing: KeyAccountKind | undefined;
}

/** What stops a key, and which of its other accounts restrict it. */
export type AccountEffects = Pick<KeyView, 'stopped_by' | 'inherits'>;

/** Works out what a key's user, membership, team and organization add to the key's own state and policy. */
@Injectable()
export class KeyAccounts {
  constructor(
    private readonly store: AccountStore,
    private readonly directory: AccountDirectory,
    private readonly principals: Principals,
    private readonly spending: Spending,
    private readonly policyViews: PolicyViews,
    private readonly config: ConfigStore,
  ) {}

  async effectsOn(keys: readonly OwnedKey[]): Promise<AccountEffects[]> {
    const now = Date.now();
    const chains = await this.chainsOf(keys);
    const all = chains.flatMap(({ accounts }) => accounts.flatMap(forAllModels));
    const budgets = [...new Map(all.map((of) => [of.id, of])).values()];
    const amounts = await this.spending.spentOf(budgets, now);
    const spent = new Set(budgets.filter((of, i) => (amounts[i] ?? 0) >= limitAt(of.budget, now)).map(({ id }) => id));
    const denied = new Set<string | undefined>(this.config.current.access.deniedKeys);
    return chains.map(({ accounts, missing }, i) => {
      const { account, hash } = keys[i] as OwnedKey;
      const stops: [KeyStop['reason'], KeyAccountKind | undefined][] = [
        ['denied', denied.has(account.id) || denied.has(hash) ? 'key' : undefined],
        ['missing', missing],
        ['blocked', kindsOf(accounts, ({ policy }) => policy.blocked)[0]],
        ['over_budget', kindsOf(accounts, (one) => forAllModels(one).some(({ id }) => spent.has(id)))[0]],
      ];
      const others = accounts.slice(1);
      return {
        stopped_by: stops.flatMap(([reason, kind]) => (kind ? { kind, reason } : []))[0] ?? null,
        inherits: {
          models: kindsOf(others, ({ policy }) => policy.models !== undefined),
          limits: kindsOf(others, ({ policy }) => Object.values(policy.limits).some(Boolean)),
          budgets: kindsOf(others, (other) => other.budgets.length > 0),
        },
      };
    });
  }

  async policyOf(principal: Principal, key: OwnedKey): Promise<KeyPolicyView> {
    const [{ accounts, user }] = (await this.chainsOf([key])) as [Chain];
    const visible = accounts.filter((account) => maySee(principal, account, user));
    const view = await this.policyViews.prepare(visible.map((account) => ({ account })));
    return {
      accounts: accounts.map((account) => {
        const kind = account.kind as KeyAccountKind;
        const id =
          kind === 'key' ? account.id : kind === 'user' || kind === 'member' ? (key.userId ?? '') : account.name;
        return {
          kind,
          id,
          policy: visible.includes(account) ? toPolicyInEffect(view({ account })) : null,
        };
      }),
    };
  }

  private async chainsOf(keys: readonly OwnedKey[]): Promise<Chain[]> {
    const rows = await this.store.users.findByIds(keys.flatMap(({ userId }) => userId ?? []));
    const users = new Map(rows.map((row) => [row.id, row]));
    return keys.map(({ account: key, teamId, userId }) => {
      const user = users.get(userId ?? '');
      const team = teamId === null ? undefined : this.directory.teamWithId(teamId);
      if (user === undefined || team === undefined || user.memberships.some((member) => member.team === team.id)) {
        const missing = teamId !== null && team === undefined ? 'team' : undefined;
        return { accounts: this.principals.accountsOf({ key, user, team }), user, missing };
      }
      const ofUser = userAccount(user, this.directory.named.organization.policy);
      return { accounts: [key, ofUser, ...this.principals.accountsOf({ team })], user, missing: 'member' };
    });
  }
}

function toPolicyInEffect(view: PolicyView): PolicyInEffect {
  const { models, tools, tools_only_limit, rpm, tpm, rpd, tpd, max_concurrent, guardrails } = view;
  const budgets = view.budget === null ? view.budgets : [view.budget, ...view.budgets];
  return { models, tools, tools_only_limit, rpm, tpm, rpd, tpd, max_concurrent, budgets, guardrails };
}

/** A budget for one model does not stop a key, which can still call the others. */
function forAllModels({ budgets }: Account): AccountBudget[] {
  return budgets.filter(({ budget }) => budget.model === undefined);
}

function kindsOf(accounts: readonly Account[], test: (account: Account) => boolean): KeyAccountKind[] {
  return accounts.filter(test).map(({ kind }) => kind as KeyAccountKind);
}

/** True if the account's own route would show it to the principal, who is known to see the key. */
function maySee(principal: Principal, { kind }: Account, user: UserRow | undefined): boolean {
  const { role, confinedTo } = principal;
  if (kind === 'organization') return role !== 'member' && confinedTo === undefined;
  if (kind === 'team') return role !== 'member';
  if (kind !== 'user' || confinedTo === undefined) return true;
  return user?.memberships.some(({ team }) => canSeeTeamId(principal, team)) ?? false;
}
