import type { Budget } from './budget';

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
  readonly limits: Limits;
  readonly budget: Budget | undefined;
  readonly blocked: boolean;
  readonly guardrails: readonly string[];
  /** A team's share of a provider's quota while other teams are also waiting for it. */
  readonly weight?: number;
  /** True if prompts and responses are stored in the content log. */
  readonly logContent?: boolean;
}

export type AccountKind = 'key' | 'team';

/** Something that requests are charged to, and whose policy applies to them. */
export interface Account {
  readonly kind: AccountKind;
  /** Never reused within a kind. A team's id therefore differs from its name if an earlier team had that name. */
  readonly id: string;
  readonly name: string;
  /** The kind and the id together, such as `team:search`. Counters and spend are stored under this value. */
  readonly account: string;
  readonly policy: Policy;
}

export type BudgetedAccount = Account & { readonly policy: { readonly budget: Budget } };

/** Creates every account with the same V8 hidden class, which matters because one is kept for each cached key. */
export function createAccount(kind: AccountKind, id: string, name: string, policy: Policy): Account {
  return { kind, id, name, account: accountOf(kind, id), policy };
}

/** Returns the qualified id of an account, such as `team:search`. */
export function accountOf(kind: AccountKind, id: string): string {
  return `${kind}:${id}`;
}
