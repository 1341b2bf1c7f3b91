import type { Grant, KeyConfig, Limits, Role } from '@sluice/config';
import { GatewayError, ModelPattern, accountOf, type Budget, type Holder } from '@sluice/core';
import type { Team } from './stored';

/** One holder of limits or a budget. */
export interface LimitScope extends Holder {
  readonly limits: Limits;
  readonly budget: Budget | undefined;
}

type Budgeted = LimitScope & { readonly budget: Budget };

/** Who is calling, and what they may do: only what both their key and its team allow. */
export class Principal {
  static readonly MASTER = new Principal(
    'master',
    {
      name: 'master',
      role: 'admin',
      models: undefined,
      limits: {},
      budget: undefined,
      blocked: false,
      guardrails: [],
      rawProviders: [],
    },
    undefined,
  );

  /** The team's name. */
  readonly team: string | undefined;
  readonly teamId: string | undefined;
  /** In the admin API. */
  readonly role: Role | undefined;
  /** Whom the caller shares a queue and a memory with. */
  readonly tenant: string;
  readonly weight: number;
  /** Only those that have a limit or a budget. */
  readonly scopes: readonly LimitScope[];
  readonly budgets: readonly Budgeted[];
  /** Its team's, then its own. */
  readonly guardrails: readonly string[];
  readonly logsContent: boolean;
  private lighter: Partial<Record<'limits' | 'budgets', Principal>> | undefined = undefined;
  private readonly modelLists: readonly (readonly ModelPattern[])[];
  private readonly blocked: Holder['kind'] | undefined;

  constructor(
    readonly keyId: string,
    private readonly key: (Grant & Pick<KeyConfig, 'role' | 'rawProviders'>) | undefined,
    private readonly teamGrant: Team | undefined,
  ) {
    const team = teamGrant;
    const grants = [key, team].filter((grant) => grant !== undefined);
    const holders = [key && held(key, 'key', keyId), team && held(team, 'team', team.id)].filter((one) => !!one);
    this.team = team?.name;
    this.teamId = team?.id;
    this.role = key?.role;
    this.tenant = team === undefined ? accountOf('key', keyId) : accountOf('team', team.id);
    this.weight = team?.weight ?? 1;
    this.scopes = fitted(
      holders.filter(({ limits, budget }) => budget !== undefined || Object.values(limits).some(Boolean)),
    );
    this.budgets = fitted(holders.filter((holder): holder is Budgeted => holder.budget !== undefined));
    this.modelLists = grants.flatMap(({ models }) =>
      models === undefined ? [] : [models.map((name) => new ModelPattern(name))],
    );
    this.guardrails = [...(team?.guardrails ?? []), ...(key?.guardrails ?? [])];
    this.logsContent = team?.logContent ?? false;
    this.blocked = key?.blocked ? 'key' : team?.blocked ? 'team' : undefined;
  }

  /** For people. A token has none. */
  get keyName(): string | undefined {
    return this.key?.name;
  }

  /** There are models that it may not use. */
  get isRestricted(): boolean {
    return this.modelLists.length > 0;
  }

  /** The name of the only team that it sees in the admin API, if it does not see all. */
  get confinedTo(): string | undefined {
    return this.role === 'admin' ? undefined : this.team;
  }

  /** The id of the team that `confinedTo` names. */
  get confinedToId(): string | undefined {
    return this.role === 'admin' ? undefined : this.teamId;
  }

  /** `names` are those of one model: as the client named it, and its own if that was an alias. No pattern matches a group. */
  mayUse(names: readonly string[], groups: readonly string[] = []): boolean {
    return this.modelLists.every((patterns) =>
      patterns.some((pattern) => groups.includes(pattern.text) || names.some((name) => pattern.match(name))),
    );
  }

  /** The same caller, for a request that is not held to these. */
  without(what: 'limits' | 'budgets'): Principal {
    const { keyId, key, teamGrant } = this;
    const lifted = what === 'limits' ? { limits: {} } : { budget: undefined };
    return ((this.lighter ??= {})[what] ??= new Principal(
      keyId,
      key && { ...key, ...lifted },
      teamGrant && { ...teamGrant, ...lifted },
    ));
  }

  mayCallRaw(provider: string): boolean {
    return this === Principal.MASTER || (this.key?.rawProviders.includes(provider) ?? false);
  }

  /** Throws a 403 if the key or its team is blocked. */
  checkBlocked(): void {
    if (this.blocked === undefined) return;
    const message = this.blocked === 'key' ? 'This key is blocked.' : `The team "${this.team}" is blocked.`;
    throw forbidden(`${this.blocked}_blocked`, message);
  }
}

/** A spread would give each a shape of its own, which is kept for every key in use. */
function held({ name, limits, budget }: Grant, kind: Holder['kind'], id: string): LimitScope {
  return { kind, id, name, account: accountOf(kind, id), limits, budget };
}

/** A filtered array has room for 16 more. */
function fitted<T>(items: T[]): T[] {
  return items.slice();
}

export function forbidden(code: string, message: string, param?: string): GatewayError {
  return new GatewayError({ kind: 'request', status: 403, code, message, param });
}
