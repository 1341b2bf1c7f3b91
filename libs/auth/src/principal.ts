import { toPolicy, type KeyConfig, type Role } from '@sluice/config';
import { ModelPattern, createAccount, forbidden, type Account, type BudgetedAccount } from '@sluice/core';

/** What a credential may do apart from calling models. */
type Privileges = Partial<Pick<KeyConfig, 'role' | 'rawProviders'>>;

const NONE: readonly never[] = [];

/**
 * An authenticated client. A principal may do only what the policies of all its accounts allow. Everything that a
 * request needs is computed in the constructor, since a principal is cached with its credential.
 */
export class Principal {
  static readonly MASTER = new Principal('master', [createAccount('key', 'master', 'master', toPolicy({}))], {
    role: 'admin',
  });

  /** The team's name. */
  readonly team: string | undefined;
  readonly teamId: string | undefined;
  /** The role in the admin API. */
  readonly role: Role | undefined;
  /** The owner of the principal's files, cache entries and conversation memory. The database stores this value. */
  readonly ownerId: string;
  /** The principal's lane in the fair queue, and the tenant whose share of the replica its requests use. */
  readonly queueLane: string;
  /** The Valkey hash tag that keeps the counters of all the accounts in one slot, where one script can update them. */
  readonly hashSlot: string;
  /** The lane's weight in the fair queue. */
  readonly weight: number;
  /** The accounts that have a limit or a budget. */
  readonly scopes: readonly Account[];
  /** The accounts that have a budget. */
  readonly budgets: readonly BudgetedAccount[];
  /** The guardrails of all the accounts, with the team's before the key's. */
  readonly guardrails: readonly string[];
  readonly logsContent: boolean;
  private readonly rawProviders: readonly string[];
  /** A list of patterns for each account that restricts models. */
  private readonly modelLists: readonly (readonly ModelPattern[])[];
  private readonly blockedAccount: Account | undefined;
  private variants: Partial<Record<'limits' | 'budgets', Principal>> | undefined = undefined;

  constructor(
    /** Identifies the credential in the ledger and the audit trail. */
    readonly keyId: string,
    /** The accounts that requests are charged to: the key and then its team. There is at least one. A JWT has no key. */
    readonly accounts: readonly Account[],
    { role, rawProviders = NONE }: Privileges = {},
  ) {
    const team = accounts.find(({ kind }) => kind === 'team');
    const tenant = (team ?? accounts[0]) as Account;
    this.team = team?.name;
    this.teamId = team?.id;
    this.role = role;
    this.ownerId = tenant.account;
    this.queueLane = tenant.account;
    this.hashSlot = tenant.account;
    this.weight = tenant.policy.weight ?? 1;
    this.scopes = compact(accounts.filter((account) => hasBudget(account) || hasLimits(account)));
    this.budgets = compact(accounts.filter(hasBudget));
    this.guardrails = compact(accounts.toReversed().flatMap(({ policy }) => policy.guardrails));
    this.logsContent = accounts.some(({ policy }) => policy.logContent);
    this.rawProviders = rawProviders;
    this.modelLists = compact(
      accounts.flatMap(({ policy: { models } }) => (models ? [models.map((name) => new ModelPattern(name))] : [])),
    );
    this.blockedAccount = accounts.find(({ policy }) => policy.blocked);
  }

  /** The key's display name. A JWT has none. */
  get keyName(): string | undefined {
    const first = this.accounts[0];
    return first?.kind === 'key' ? first.name : undefined;
  }

  /** True if an account restricts which models the principal may use. */
  get isRestricted(): boolean {
    return this.modelLists.length > 0;
  }

  /** The name of the only team that the principal may see in the admin API, or `undefined` if it may see every team. */
  get confinedTo(): string | undefined {
    return this.role === 'admin' ? undefined : this.team;
  }

  /** The id of the team that `confinedTo` names. */
  get confinedToId(): string | undefined {
    return this.role === 'admin' ? undefined : this.teamId;
  }

  /**
   * True if every account allows a model. `names` has the name that the client sent, and the model's own name if the
   * client sent an alias. A group must be listed by its exact name, because patterns do not match groups.
   */
  mayUse(names: readonly string[], groups: readonly string[] = []): boolean {
    return this.modelLists.every((patterns) =>
      patterns.some((pattern) => groups.includes(pattern.text) || names.some((name) => pattern.match(name))),
    );
  }

  mayCallRaw(provider: string): boolean {
    return this === Principal.MASTER || this.rawProviders.includes(provider);
  }

  /** Returns a copy of this principal for a request that is exempt from limits or from budgets. */
  without(what: 'limits' | 'budgets'): Principal {
    return ((this.variants ??= {})[what] ??= new Principal(
      this.keyId,
      what === 'limits' ? this.accounts.map(withoutLimits) : this.accounts.map(withoutBudget),
      { role: this.role, rawProviders: this.rawProviders },
    ));
  }

  /** Throws a 403 if any of the accounts is blocked. */
  checkBlocked(): void {
    if (this.blockedAccount === undefined) return;
    const { kind, name } = this.blockedAccount;
    throw forbidden(`${kind}_blocked`, kind === 'key' ? 'This key is blocked.' : `The ${kind} "${name}" is blocked.`);
  }
}

function hasBudget(account: Account): account is BudgetedAccount {
  return account.policy.budget !== undefined;
}

function hasLimits({ policy }: Account): boolean {
  return Object.values(policy.limits).some(Boolean);
}

function withoutLimits({ kind, id, name, policy }: Account): Account {
  return createAccount(kind, id, name, { ...policy, limits: {} });
}

function withoutBudget({ kind, id, name, policy }: Account): Account {
  return createAccount(kind, id, name, { ...policy, budget: undefined });
}

/** Drops V8's spare capacity from an array, and shares the empty array, since these are kept for each cached key. */
function compact<T>(items: T[]): readonly T[] {
  return items.length === 0 ? NONE : items.slice();
}
