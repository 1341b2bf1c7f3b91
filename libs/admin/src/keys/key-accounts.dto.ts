import { RateView, BudgetView } from '../policies/policy.dto';

export type KeyAccountKind = 'key' | 'user' | 'member' | 'team' | 'organization';

export class KeyStop {
  /** The kind of account that stops the key. */
  kind!: KeyAccountKind;
  /** `missing` is a team or a membership that no longer exists, and `denied` is an entry in `denied_keys`. */
  reason!: 'blocked' | 'over_budget' | 'missing' | 'denied';
}

export class InheritedParts {
  /** The kinds of the key's other accounts that restrict models. */
  models!: KeyAccountKind[];
  /** The kinds of those that have a rate or concurrency limit. */
  limits!: KeyAccountKind[];
  /** The kinds of those that have a budget. */
  budgets!: KeyAccountKind[];
}

export class PolicyInEffect extends RateView {
  models!: string[] | null;
  tools!: string[] | null;
  /** Present if no admin set `tools`, which then only limits what other accounts grant. */
  tools_only_limit?: boolean;
  /** All the account's budgets, starting with its main one. */
  budgets!: BudgetView[];
  guardrails!: string[];
}

export class KeyAccountView {
  kind!: KeyAccountKind;
  /** The id of the key, the user or the member's user, or the name of the team or the organization. */
  id!: string;
  /** The policy in effect, including defaults. Null if the caller's role may not see this account. */
  policy!: PolicyInEffect | null;
}

export class KeyPolicyView {
  /** The accounts that the key's requests are charged to. A request must be allowed by all of them. */
  accounts!: KeyAccountView[];
}
