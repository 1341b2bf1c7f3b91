import type { Budget } from './budget';
import { accountOf, modelHolder, type AccountKind } from './holders';

/** Rate and concurrency limits. An absent field means that there is no such limit. */
export interface Limits {
  readonly rpm?: number;
  readonly tpm?: number;
  readonly rpd?: number;
  readonly tpd?: number;
  readonly maxConcurrent?: number;
}

/** What the requests that are charged to an account may do. */
export interface Policy {
  /** The allowed model names and patterns. `undefined` allows every model, and an empty list allows none. */
  readonly models: readonly string[] | undefined;
  /** The allowed MCP tools, as patterns such as `github/*`. With no list, the account neither grants nor limits tools. */
  readonly tools?: readonly string[];
  /** True if no admin set `tools`, which then only limits what other accounts grant. */
  readonly toolsOnlyLimit?: boolean;
  readonly limits: Limits;
  readonly budget: Budget | undefined;
  /** Further budgets, each for another period or for one model. */
  readonly extraBudgets: readonly Budget[];
  readonly blocked: boolean;
  readonly guardrails: readonly string[];
  /** A team's share of a provider's quota while other teams are also waiting for it. */
  readonly weight?: number;
  /** True if prompts and responses are stored in the content log. */
  readonly logContent?: boolean;
  /** The days for which a team's Responses history is kept in the database. Without it, history is kept in memory. */
  readonly historyDays?: number;
  /** For a provider budget, the providers whose spend it adds up. */
  readonly providers?: readonly string[];
}

/** What identifies an account to people and to programs. */
export interface AccountRef {
  readonly kind: AccountKind;
  /** Never reused within a kind. A team's id therefore differs from its name if an earlier team had that name. */
  readonly id: string;
  readonly name: string;
}

/** Something that requests are charged to, and whose policy applies to them. */
export interface Account extends AccountRef {
  /** The kind and the id together, such as `team:search`. Counters and spend are stored under this value. */
  readonly account: string;
  readonly policy: Policy;
  /** All the budgets of the policy, starting with its main one. */
  readonly budgets: readonly AccountBudget[];
}

/** One of an account's budgets. */
export interface AccountBudget {
  readonly owner: Account;
  readonly budget: Budget;
  /** The name under which the ledger keeps the spend: the account, with the model if the budget is for one. */
  readonly holder: string;
  /** The holder and the period, which together tell this budget from every other. */
  readonly id: string;
}

const NO_BUDGETS: readonly AccountBudget[] = [];

/** Creates every account with the same V8 hidden class, since requests read accounts of every kind. */
export function createAccount(kind: AccountKind, id: string, name: string, policy: Policy): Account {
  const owner = { kind, id, name, account: accountOf(kind, id), policy, budgets: NO_BUDGETS };
  const budgets = policy.budget === undefined ? policy.extraBudgets : [policy.budget, ...policy.extraBudgets];
  if (budgets.length === 0) return owner;
  owner.budgets = budgets.map((budget) => {
    const holder = modelHolder(owner.account, budget.model);
    return { owner, budget, holder, id: `${holder}:${budget.period}` };
  });
  return owner;
}

/** Returns the holders whose spend counts against a budget. Only a provider budget can have more than one. */
export function holdersOf({ owner, budget, holder }: AccountBudget): readonly string[] {
  return owner.policy.providers?.map((name) => modelHolder(accountOf('provider', name), budget.model)) ?? [holder];
}

/** Returns the words by which a message names an account, such as `the team "search"`. */
export function describeAccount({ kind, name }: AccountRef): string {
  return kind === 'organization' ? 'the organization' : `the ${kind} "${name}"`;
}

/** Copies only what identifies an account, so that an error does not keep its policy in memory. */
export function refOf({ kind, id, name }: AccountRef): AccountRef {
  return { kind, id, name };
}
