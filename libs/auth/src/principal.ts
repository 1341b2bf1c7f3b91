import { toPolicy, type KeyConfig, type SessionRole } from '@sluice/config';
import {
  ModelPattern,
  createAccount,
  describeAccount,
  forbiddenBy,
  type Account,
  type AccountBudget,
  type Limits,
  type Payer,
} from '@sluice/core';

/** What a credential may do apart from calling models. */
export type Privileges = Partial<Pick<KeyConfig, 'rawProviders'>> & {
  readonly role?: SessionRole;
  readonly isTeamOptional?: boolean;
  readonly isDelegated?: boolean;
};

type Exemption = 'limits' | 'budgets';

/** How a principal derives from the one that its credential has. */
interface Derivation {
  readonly from: Principal;
  readonly exemptions: readonly Exemption[];
}

interface ModelList {
  readonly owner: Account;
  readonly patterns: readonly ModelPattern[];
}

const NONE: readonly never[] = [];

/**
 * An authenticated client. A principal may do only what the policies of all its accounts allow. A stored key's
 * principal is built for each request, so the constructor makes one pass over the accounts.
 */
export class Principal {
  static readonly MASTER = new Principal('master', [createAccount('key', 'master', 'master', toPolicy({}))], {
    role: 'admin',
  });

  /** The team's name. */
  readonly team: string | undefined;
  readonly teamId: string | undefined;
  readonly userId: string | undefined;
  /** The role in the admin API. */
  readonly role: SessionRole | undefined;
  /** True for the session of a user who may have credentials with no team, while belonging to none. */
  readonly isTeamOptional: boolean;
  /** True for a user's key whose secret a team admin may know. It cannot use the user's own accounts at MCP servers. */
  readonly isDelegated: boolean;
  /** The owner of the principal's files, cache entries and conversation memory. The database stores this value. */
  readonly ownerId: string;
  /** The principal's lane in the fair queue, and the tenant whose share of the replica its requests use. */
  readonly queueLane: string;
  /** The Valkey hash tag that keeps the counters of the tenant's own accounts in one slot, where one script can update them. */
  readonly hashSlot: string;
  /** The lane's weight in the fair queue. */
  readonly weight: number;
  /** The accounts that have a rate or concurrency limit. */
  readonly limited: readonly Account[];
  /** The budgets for all models, which a request reserves when it is admitted. */
  readonly budgets: readonly AccountBudget[];
  /** The budgets for one model, which each attempt at that model reserves. */
  readonly modelBudgets: readonly AccountBudget[];
  /** The guardrails of all the accounts, with the team's first and the key's last. */
  readonly guardrails: readonly string[];
  readonly logsContent: boolean;
  private readonly rawProviders: readonly string[];
  /** A list of patterns for each account that restricts models. */
  private readonly modelLists: readonly ModelList[];
  private readonly blockedAccount: Account | undefined;
  private variants: Partial<Record<Exemption, Principal>> | undefined = undefined;

  constructor(
    /** Identifies the credential in the ledger and the audit trail. */
    readonly keyId: string,
    /**
     * The accounts that requests are charged to, in the order key, user, membership, team, organization, and then those that
     * a request names. There is at least one. A JWT or a login's token has no key.
     */
    readonly accounts: readonly Account[],
    { role, rawProviders = NONE, isTeamOptional = false, isDelegated = false }: Privileges = {},
    private readonly derivation?: Derivation,
  ) {
    const exemptions = derivation?.exemptions ?? NONE;
    let team: Account | undefined, user: Account | undefined, blocked: Account | undefined;
    let guardrails: readonly string[] = NONE;
    let modelLists: readonly ModelList[] = NONE;
    const limited: Account[] = [];
    const budgets: AccountBudget[] = [];
    const modelBudgets: AccountBudget[] = [];
    let logsContent = false;
    for (const account of accounts) {
      const { kind, policy } = account;
      if (kind === 'team') team ??= account;
      if (kind === 'user') user ??= account;
      if (policy.blocked) blocked ??= account;
      if (policy.logContent) logsContent = true;
      if (policy.guardrails.length > 0) guardrails = policy.guardrails.concat(guardrails);
      if (policy.models !== undefined)
        modelLists = [...modelLists, { owner: account, patterns: patternsOf(policy.models) }];
      if (hasLimits(policy.limits)) limited.push(account);
      for (const one of account.budgets) (one.budget.model === undefined ? budgets : modelBudgets).push(one);
    }
    const tenant = (team ?? user ?? accounts[0]) as Account;
    this.team = team?.name;
    this.teamId = team?.id;
    this.userId = user?.id;
    this.role = role;
    this.isTeamOptional = isTeamOptional;
    this.isDelegated = isDelegated;
    this.ownerId = tenant.account;
    this.queueLane = tenant.account;
    this.hashSlot = tenant.account;
    this.weight = tenant.policy.weight ?? 1;
    this.limited = exemptions.includes('limits') ? NONE : limited;
    this.budgets = exemptions.includes('budgets') ? NONE : budgets;
    this.modelBudgets = exemptions.includes('budgets') ? NONE : modelBudgets;
    this.guardrails = guardrails;
    this.logsContent = logsContent;
    this.rawProviders = rawProviders;
    this.modelLists = modelLists;
    this.blockedAccount = blocked;
  }

  /** The principal that the credential has, before any request added accounts to it or exempted it. */
  get original(): Principal {
    return this.derivation?.from ?? this;
  }

  get payer(): Payer {
    return { key_id: this.keyId, team: this.teamId ?? null, user_id: this.userId ?? null };
  }

  /** True if admitting a request must reserve something. */
  get hasCounters(): boolean {
    return this.limited.length + this.budgets.length > 0;
  }

  /** True if any account has a budget, even one for a single model. */
  get hasBudget(): boolean {
    return this.budgets.length + this.modelBudgets.length > 0;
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

  /** The id of the only user whose keys and requests the principal may see, or `undefined` if there is no such limit. */
  get confinedToUser(): string | undefined {
    return this.role === 'member' ? (this.userId ?? '') : undefined;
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
    return this.accountDenying(names, groups) === undefined;
  }

  /** Returns the first account that does not allow a model. The arguments are those of `mayUse`. */
  accountDenying(names: readonly string[], groups: readonly string[] = []): Account | undefined {
    const allows = (pattern: ModelPattern): boolean =>
      groups.includes(pattern.text) || names.some((name) => pattern.match(name));
    return this.modelLists.find(({ patterns }) => !patterns.some(allows))?.owner;
  }

  mayCallRaw(provider: string): boolean {
    return this.original === Principal.MASTER || this.rawProviders.includes(provider);
  }

  /** Returns a copy of this principal for a request that is exempt from limits or from budgets. */
  without(what: Exemption): Principal {
    return ((this.variants ??= {})[what] ??= this.derive(this.accounts, [what]));
  }

  /** Returns a copy of this principal that is also charged to these accounts. */
  with(accounts: readonly Account[]): Principal {
    return accounts.length === 0 ? this : this.derive(this.accounts.concat(accounts), NONE);
  }

  /** Throws a 403 if any of the accounts is blocked. */
  checkBlocked(): void {
    const account = this.blockedAccount;
    if (account === undefined) return;
    throw forbiddenBy(account, `${account.kind}_blocked`, `T${describeAccount(account).slice(1)} is blocked.`);
  }

  private derive(accounts: readonly Account[], more: readonly Exemption[]): Principal {
    const derivation = { from: this.original, exemptions: [...(this.derivation?.exemptions ?? NONE), ...more] };
    const { role, rawProviders, isDelegated } = this;
    return new Principal(this.keyId, accounts, { role, rawProviders, isDelegated }, derivation);
  }
}

function hasLimits({ rpm, tpm, rpd, tpd, maxConcurrent }: Limits): boolean {
  return Boolean(rpm || tpm || rpd || tpd || maxConcurrent);
}

const compiledPatterns = new WeakMap<readonly string[], readonly ModelPattern[]>();

function patternsOf(models: readonly string[]): readonly ModelPattern[] {
  let patterns = compiledPatterns.get(models);
  if (patterns === undefined) compiledPatterns.set(models, (patterns = models.map((name) => new ModelPattern(name))));
  return patterns;
}
