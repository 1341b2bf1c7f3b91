import { applyPatch } from '@sluice/accounts';
import type { CatalogSnapshot } from '@sluice/catalog';
import { isRecord, type PolicySettings } from '@sluice/config';
import { MAX_BUDGET_USD, periodAt, toNanoUsd, type NanoUsd } from '@sluice/core';
import { periodOf, toPeriod } from '../accounts/durations';
import type { Facts } from '../accounts/facts';
import { Fields, isEmpty } from '../accounts/fields';
import type { LitellmKind } from '../accounts/model-lists';
import { LIMITS } from '../accounts/read-budgets';
import { readPolicy, readRoutes } from '../accounts/read-policy';
import { inheritable } from '../budgets/inherit';
import type { Row } from './litellm.repository';
import { listOf, textOf, timeOf, type Source } from './source';

/** Columns that restrict nothing, or that are read by name elsewhere. */
const UNDERSTOOD = [
  ...['token', 'key_name', 'key_alias', 'expires', 'user_id', 'team_id', 'project_id', 'organization_id', 'budget_id'],
  ...['object_permission_id', 'access_group_ids', 'spend', 'model_spend', 'budget_reset_at', 'soft_budget_cooldown'],
  ...['created_at', 'created_by', 'updated_at', 'updated_by', 'last_active', 'rotation_count', 'last_rotation_at'],
  ...['key_rotation_at', 'rotation_interval', 'auto_rotate', 'team_alias', 'admins', 'members', 'members_with_roles'],
  ...['team_member_permissions', 'model_id', 'allow_team_guardrail_config', 'user_alias', 'user_email', 'user_role'],
  ...['sso_user_id', 'teams', 'organization_alias', 'project_alias', 'description', 'tag_name', 'model_info'],
  ...['alias', 'budget_row'],
];
/** Columns that only grant access. `ToolConverter` reads those for MCP, and Sluice has no agents. */
const GRANTS = [
  'object_permission_id',
  'mcp_servers',
  'mcp_access_groups',
  'mcp_tool_permissions',
  'agents',
  'agent_access_groups',
];
/** An unknown column whose name matches this pattern is treated as a restriction. */
const RESTRICTIVE =
  /limit|budget|quota|max|allow|block|den(?:y|ied)|disable|restrict|enforce|require|polic|permi|guard|route|model|scope|expir|revo|region|(?:^|_)ips?(?:_|$)/;
const FROM_BUDGET = ['max_budget', 'soft_budget', 'model_max_budget', ...Object.values(LIMITS)];
/** The column that each value comes from which a budget row can supply. */
const COLUMNS = { ...LIMITS, budget: 'max_budget', budgets: 'model_max_budget' };

/** The amount spent in the period that begins at `start`. */
export interface Spend {
  readonly start: number;
  readonly total: NanoUsd;
}

/** A restriction that cannot be carried over. */
export interface Problem {
  readonly column: string;
  /** The sentence for the report, which starts with the column's name. */
  readonly text: string;
}

/** A LiteLLM key, or any other of its accounts, converted to Sluice's terms. */
export interface ConvertedAccount {
  readonly policy: PolicySettings;
  readonly facts: Facts;
  readonly spend: Spend;
  /** The restrictions that `policy` lacks. */
  readonly problems: readonly Problem[];
  /** Notes on other settings that are not carried over. */
  readonly notes: readonly string[];
}

export class AccountConverter {
  /** The number of budgets read so far that LiteLLM would renew at a different time than Sluice. */
  realigned = 0;
  private readonly known = new WeakMap<Row, ConvertedAccount>();

  constructor(
    private readonly source: Source,
    private readonly snapshot: CatalogSnapshot,
    private readonly now: number,
  ) {}

  /** Converts a row, together with its budget row, permissions, aliases and access groups. */
  of(row: Row, kind: LitellmKind): ConvertedAccount {
    const account = this.known.get(row) ?? this.read(row, kind);
    this.known.set(row, account);
    return account;
  }

  /** Converts a key, a customer or a tag, and records which of its values come from its budget row. */
  referring(row: Row, kind: LitellmKind): ConvertedAccount {
    const account = this.read(row, kind);
    const budget_id = textOf(row.budget_id);
    if (budget_id === undefined) return account;
    const values = Object.entries(inheritable(account.policy));
    const taken = values.filter(([name]) => isEmpty(row[COLUMNS[name as keyof typeof COLUMNS]]));
    return { ...account, facts: { ...account.facts, budget_id, inherited: Object.fromEntries(taken) } };
  }

  private read(own: Row, kind: LitellmKind): ConvertedAccount {
    const problems: Problem[] = [];
    const refuse = (column: string, problem: string): void =>
      void problems.push({ column, text: `${column} ${problem}` });
    const related = (table: 'budgets' | 'permissions' | 'aliases', column: string): Row => {
      const found = own[column] == null ? {} : this.source.get(table, own[column]);
      if (found === undefined) refuse(column, 'names a row that does not exist');
      return found ?? {};
    };
    const row = withBudget(own, isRecord(own.budget_row) ? own.budget_row : related('budgets', 'budget_id'));
    const fields = new Fields(
      { ...row, models: this.models(row), model_aliases: related('aliases', 'model_id').aliases },
      refuse,
    );
    const { policy, facts, unapplied, increase } = readPolicy(fields, kind, {}, this.snapshot);
    if (policy.budget && increase) policy.budget = { ...policy.budget, increase };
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
      policy: applyPatch<PolicySettings>(
        {},
        { ...policy, metadata: Object.keys(policy.metadata ?? {}).length === 0 ? null : policy.metadata },
      ).after,
      facts: applyPatch<Facts>({}, { ...facts, allowed_routes }).after,
    };
    const { start, end } = periodAt(periodOf({ ...made.policy, litellm: made.facts }), this.now);
    // If LiteLLM has been stopped, it has not reset the spend of a budget period that has ended since then.
    const hasLapsed = row.budget_duration != null && (timeOf(row.budget_reset_at) ?? Infinity) <= this.now;
    if (made.policy.budget && !hasLapsed && end !== Infinity && (timeOf(row.budget_reset_at) ?? end) !== end)
      this.realigned++;
    const spent = hasLapsed ? 0 : Math.min(Math.max(Number(row.spend) || 0, 0), MAX_BUDGET_USD);
    return { ...made, spend: { start, total: toNanoUsd(spent) }, problems, notes };
  }

  /** Access groups add to a list of models, unless the list is empty and so already allows every model. */
  private models({ models, access_group_ids }: Row): unknown {
    const added = listOf(access_group_ids).flatMap((id) =>
      listOf(this.source.get('accessGroups', id)?.access_model_names),
    );
    return Array.isArray(models) && models.length > 0 ? [...new Set([...(models as unknown[]), ...added])] : models;
  }
}

/** A budget row supplies the fields that its account leaves unset. The period comes from the same row as the amount. */
function withBudget(own: Row, budget: Row): Row {
  const row: Record<string, unknown> = { ...own };
  const unknown = Object.keys(budget).filter((name) => !UNDERSTOOD.includes(name) && name !== 'budget_duration');
  for (const name of new Set([...FROM_BUDGET, ...unknown])) if (isEmpty(own[name])) row[name] = budget[name];
  if (own.max_budget == null && own.budget_duration == null && budget.budget_duration != null)
    Object.assign(row, { budget_duration: budget.budget_duration, budget_reset_at: budget.budget_reset_at });
  // A budget period that Sluice does not support can be dropped if the budget has no amount, since it restricts
  // nothing.
  if (row.max_budget == null && toPeriod(row.budget_duration as string | null) === undefined)
    row.budget_duration = null;
  return row;
}
