import { edit, isRecord } from '@sluice/admin';
import type { GrantSettings } from '@sluice/auth';
import type { CatalogSnapshot } from '@sluice/catalog';
import { MAX_BUDGET_USD, periodAt, toNanoUsd, type NanoUsd } from '@sluice/core';
import { periodOf, toPeriod } from '../accounts/durations';
import type { Facts } from '../accounts/facts';
import { Fields, isEmpty } from '../accounts/fields';
import type { HolderKind } from '../accounts/model-lists';
import { LIMITS, readGrant, readRoutes } from '../accounts/read-grant';
import { listOf, timeOf, type Row, type Source } from './source';

/** Columns that restrict nothing, or that are read by name elsewhere. */
const UNDERSTOOD = [
  ...['token', 'key_name', 'key_alias', 'expires', 'user_id', 'team_id', 'project_id', 'organization_id', 'budget_id'],
  ...['object_permission_id', 'access_group_ids', 'spend', 'model_spend', 'budget_reset_at', 'soft_budget_cooldown'],
  ...['created_at', 'created_by', 'updated_at', 'updated_by', 'last_active', 'rotation_count', 'last_rotation_at'],
  ...['key_rotation_at', 'rotation_interval', 'auto_rotate', 'team_alias', 'admins', 'members', 'members_with_roles'],
  ...['team_member_permissions', 'model_id', 'allow_team_guardrail_config', 'user_alias', 'user_email', 'user_role'],
  ...['sso_user_id', 'teams', 'organization_alias', 'project_alias', 'description', 'tag_name', 'model_info'],
];
/** These open up what Sluice does not have. */
const GRANTS = [
  'object_permission_id',
  'mcp_servers',
  'mcp_access_groups',
  'mcp_tool_permissions',
  'agents',
  'agent_access_groups',
];
/** A column that is not known, and is named like this, is taken for a restriction. */
const RESTRICTIVE =
  /limit|budget|quota|max|allow|block|den(?:y|ied)|disable|restrict|enforce|require|polic|permi|guard|route|model|scope|expir|revo|region|(?:^|_)ips?(?:_|$)/;
const FROM_BUDGET = ['max_budget', 'soft_budget', 'model_max_budget', ...Object.values(LIMITS)];

/** Spent in the period that begins at `start`. */
export interface Spend {
  readonly start: number;
  readonly total: NanoUsd;
}

/** A key, or anything that limits keys, in Sluice's terms. */
export interface Holder {
  readonly grant: GrantSettings;
  readonly facts: Facts;
  readonly spend: Spend;
  /** The restrictions that `grant` lacks. Each starts with the name of its column. */
  readonly problems: readonly string[];
  /** What else it lacks. */
  readonly notes: readonly string[];
}

export class Holders {
  /** How many of the budgets that it has read would renew at another moment in LiteLLM. */
  realigned = 0;
  private readonly known = new WeakMap<Row, Holder>();

  constructor(
    private readonly source: Source,
    private readonly snapshot: CatalogSnapshot,
    private readonly now: number,
  ) {}

  /** With its budget row, permissions, aliases and access groups. */
  of(row: Row, kind: HolderKind): Holder {
    const holder = this.known.get(row) ?? this.read(row, kind);
    this.known.set(row, holder);
    return holder;
  }

  private read(own: Row, kind: HolderKind): Holder {
    const problems: string[] = [];
    const refuse = (name: string, problem: string): void => void problems.push(`${name} ${problem}`);
    const related = (table: 'budgets' | 'permissions' | 'aliases', column: string): Row => {
      const found = own[column] == null ? {} : this.source.get(table, own[column]);
      if (found === undefined) refuse(column, 'names a row that does not exist');
      return found ?? {};
    };
    const row = withBudget(own, related('budgets', 'budget_id'));
    const fields = new Fields(
      { ...row, models: this.models(row), model_aliases: related('aliases', 'model_id').aliases },
      refuse,
    );
    const { grant, facts, unapplied } = readGrant(fields, kind, {}, this.snapshot);
    const allowed_routes = readRoutes(fields);
    if (isRecord(row.metadata) && row.metadata.scim_active === false) refuse('metadata.scim_active', 'is false');
    const permissions = new Fields(related('permissions', 'object_permission_id'), (name, problem) =>
      refuse(`object_permission.${name}`, problem),
    );
    permissions.ignore(...GRANTS);
    permissions.refuseAny(permissions.unread());
    fields.ignore(...UNDERSTOOD);
    const unknown = fields.unread();
    for (const name of unknown.filter((name) => RESTRICTIVE.test(name)))
      refuse(name, 'is not known, and may be a restriction');
    const notes = [
      ...unknown.filter((name) => !RESTRICTIVE.test(name)).map((name) => `the column ${name} is not known`),
      ...[...unapplied, ...(row.auto_rotate ? ['auto_rotate'] : [])].map((name) => `${name} is not carried over`),
    ];
    const made = {
      grant: edit<GrantSettings>(
        {},
        { ...grant, metadata: Object.keys(grant.metadata ?? {}).length === 0 ? null : grant.metadata },
      ).after,
      facts: edit<Facts>({}, { ...facts, allowed_routes }).after,
    };
    const { start, end } = periodAt(periodOf({ ...made.grant, litellm: made.facts }), this.now);
    // A LiteLLM that has been stopped has not cleared the spend of a period that has since ended.
    const hasLapsed = row.budget_duration != null && (timeOf(row.budget_reset_at) ?? Infinity) <= this.now;
    if (made.grant.budget && !hasLapsed && end !== Infinity && (timeOf(row.budget_reset_at) ?? end) !== end)
      this.realigned++;
    const spent = hasLapsed ? 0 : Math.min(Math.max(Number(row.spend) || 0, 0), MAX_BUDGET_USD);
    return { ...made, spend: { start, total: toNanoUsd(spent) }, problems, notes };
  }

  /** Access groups add to a list. An empty one has every model already. */
  private models({ models, access_group_ids }: Row): unknown {
    const added = listOf(access_group_ids).flatMap((id) =>
      listOf(this.source.get('accessGroups', id)?.access_model_names),
    );
    return Array.isArray(models) && models.length > 0 ? [...new Set([...(models as unknown[]), ...added])] : models;
  }
}

/** A budget row supplies what its holder leaves unset. The period goes with the amount. */
function withBudget(own: Row, budget: Row): Row {
  const row: Record<string, unknown> = { ...own };
  const unknown = Object.keys(budget).filter((name) => !UNDERSTOOD.includes(name) && name !== 'budget_duration');
  for (const name of new Set([...FROM_BUDGET, ...unknown])) if (isEmpty(own[name])) row[name] = budget[name];
  if (own.max_budget == null && own.budget_duration == null && budget.budget_duration != null)
    Object.assign(row, { budget_duration: budget.budget_duration, budget_reset_at: budget.budget_reset_at });
  // With no amount, a period that Sluice lacks restricts nothing.
  if (row.max_budget == null && toPeriod(row.budget_duration as string | null) === undefined)
    row.budget_duration = null;
  return row;
}
