import { SettingsSql } from '@sluice/accounts';
import type { KeyConfig } from '@sluice/config';
import { DAY_MS, createAccount, isoTime, limitAt } from '@sluice/core';
import { Sql, allOf, equals, join, sql, type Session } from '@sluice/storage';
import { COMPUTE_ONCE, WHOLE_BUDGET, budgetShare } from '../budgets/budget-share.repository';
import type { KeySort } from './key.dto';

/** A key's place in a sorted list: the value that it is sorted by, and its id. */
export type KeyPosition = [value: number | string, id: string];

export interface KeySearch {
  readonly teamId?: string;
  readonly userId?: string;
  readonly includeRevoked?: boolean;
  readonly name?: string;
  readonly search?: string;
  /** The team among whose members `search` finds users, if the requester may see no others. */
  readonly usersOf?: string;
  readonly expiresBefore?: number;
  /** A key that never expires counts as expiring after every time. */
  readonly expiresAfter?: number;
  readonly hasExpiry?: boolean;
  readonly usedSince?: number;
  readonly unusedSince?: number;
  /** The least share of a budget that is spent, where 1 is all of it. */
  readonly minBudgetUsed?: number;
  readonly sort: KeySort;
  readonly isDescending: boolean;
  readonly after: KeyPosition | undefined;
  readonly limit: number;
}

/** By creation, the declared keys come before the stored keys, whose ids sort by age. */
const [DECLARED, STORED] = [0, 1];
/** The expiry of a key that has none. As text, it sorts after every ISO 8601 time. */
const NEVER = 'never';
const SPACES = ' \t\n\r\u00a0\u3000';
/** Matches a hint as it is displayed, such as `…a1b2` or `sk-sluice-...a1b2`. */
const DISPLAYED_HINT = /^(?:sk-[\w-]*)?(?:…|\.{3})(.+)$/;

const DAILY = new Sql(`span = ${DAY_MS / 1000}`);

/** Sorts and filters all keys in the database. It may read every key, so it must run as a report. */
export class KeySearchRepository {
  private readonly json: SettingsSql;
  private readonly now = Date.now();

  constructor(private readonly session: Session) {
    this.json = new SettingsSql(session);
  }

  /** Returns the positions of the first matches among the stored keys and these declared ones, in order. */
  async find(
    search: KeySearch,
    declared: readonly KeyConfig[],
  ): Promise<{ position: KeyPosition; isDeclared: boolean }[]> {
    const { teamId, userId, includeRevoked } = search;
    const owned = allOf(equals('team', teamId), equals('user_id', userId), !includeRevoked && sql`revoked_at is null`);
    const found = [
      ...(declared.length === 0 ? [] : await this.findIn(DECLARED, this.tableOf(declared), sql`true`, search)),
      ...(await this.findIn(STORED, sql`sluice.keys`, owned, search)),
    ];
    const sign = search.isDescending ? -1 : 1;
    return found
      .sort(({ position: [a, aId] }, { position: [b, bId] }) => ((a === b ? aId < bId : a < b) ? -sign : sign))
      .slice(0, search.limit);
  }

  private async findIn(
    part: number,
    table: Sql,
    owned: Sql,
    search: KeySearch,
  ): ReturnType<KeySearchRepository['find']> {
    const { sort, isDescending, after, limit } = search;
    const measures: Record<KeySort, Sql> = {
      created: new Sql(`${part}`),
      expires: sql`coalesce(${this.json.field('expires_at')}, ${NEVER})`,
      last_used: sql`coalesce((select max(start) from sluice.usage where key_id = account.id and ${DAILY}), -1)`,
      budget_used: budgetShare(this.json, 'key', this.now),
    };
    const bounds = boundsOf(search);
    const [direction, beyond] = (isDescending ? ['desc', '<'] : ['asc', '>']).map((text) => new Sql(text)) as [
      Sql,
      Sql,
    ];
    const inner = allOf(
      owned,
      search.name !== undefined && this.isNamed(search.name),
      search.search !== undefined && this.matches(search.search, search.usersOf),
      ...bounds.map(([measure, test]) => measure !== sort && sql`${measures[measure]} ${test}`),
    );
    const outer = allOf(
      ...bounds.map(([measure, test]) => measure === sort && sql`value ${test}`),
      after !== undefined &&
        sql`value ${beyond}= ${typed(after[0])} and (value <> ${typed(after[0])} or id ${beyond} ${after[1]})`,
    );
    const [fence, order] = sort === 'created' ? [sql``, sql``] : [COMPUTE_ONCE, sql`value ${direction},`];
    const rows = await this.session.rows<{ id: string; value: KeyPosition[0] }>(sql`
      select id, value from (select id, ${measures[sort]} as value from ${table} as account where ${inner} ${fence}) as ranked
      where ${outer} order by ${order} id ${direction} limit ${limit}`);
    return rows.map(({ id, value }) => ({ position: [value, id], isDeclared: part === DECLARED }));
  }

  private isNamed(name: string): Sql {
    const forms = ['NFC', 'NFD'].map((form) => name.trim().normalize(form));
    const anywhere = forms.map((form) => this.json.contains(sql`settings`, JSON.stringify(form).slice(1, -1)));
    return sql`case when ${join(anywhere, ' or ')} then trim(${this.json.field('name')}, ${SPACES}) in (${join(forms)}) else false end`;
  }

  private matches(text: string, usersOf: string | undefined): Sql {
    const { json } = this;
    const tests = [
      sql`hint = ${DISPLAYED_HINT.exec(text)?.[1] ?? text}`,
      // Every stored key's id has the same prefix and a long random part, which short words would match by chance.
      text.startsWith('key_') ? json.contains(sql`id`, text) : sql`id = ${text}`,
      json.containsInAnyCase(sql`team`, text),
      json.nameContains(text),
      sql`user_id = ${text}`,
      sql`user_id in (${json.usersMatching(text, usersOf)})`,
    ];
    return sql`(${join(tests, ' or ')})`;
  }

  /** Gives declared keys the columns of stored ones, so that one query sorts and filters both alike. */
  private tableOf(keys: readonly KeyConfig[]): Sql {
    const items = keys.map((key) => {
      const budgets = createAccount('key', key.name, key.name, key).budgets.map(({ budget }) => ({
        usd: limitAt(budget, this.now) / 1e9,
        period: budget.period,
        model: budget.model,
      }));
      const settings = JSON.stringify({ name: key.name, expires_at: isoTime(key.expiresAt), budgets });
      return { id: key.name, team: key.team?.name, settings };
    });
    const columns = ['id', 'team', 'user_id', 'hint', 'settings'].map(
      (name) => sql`${this.json.text(sql`item.value`, name)} as ${new Sql(name)}`,
    );
    return sql`(select ${join(columns)} from ${this.json.items(this.json.parse(sql`${JSON.stringify(items)}`))} as item)`;
  }
}

/** Returns the start of the last day on which the ledger has a request of each key. It is null for an unused key. */
export async function lastUsedDays(
  runner: Pick<Session, 'rows'>,
  ids: readonly string[],
): Promise<Map<string, number | null>> {
  if (ids.length === 0) return new Map();
  const rows = await runner.rows<{ id: string; day: number | null }>(sql`
    with wanted (id) as (values ${join(ids.map((id) => sql`(${id})`))})
    select id, (select max(start) from sluice.usage where key_id = wanted.id and ${DAILY}) as day from wanted`);
  return new Map(rows.map(({ id, day }) => [id, day]));
}

/** Returns each filter as a measure and the test that it must pass. */
function boundsOf(search: KeySearch): [KeySort, Sql][] {
  const { expiresBefore, expiresAfter, hasExpiry, usedSince, unusedSince, minBudgetUsed } = search;
  const day = (time: number): Sql => typed(Math.max(time - (time % DAY_MS), 0));
  const bounds: ([KeySort, Sql] | false)[] = [
    expiresBefore !== undefined && ['expires', sql`< ${isoTime(expiresBefore)}`],
    expiresAfter !== undefined && ['expires', sql`> ${isoTime(expiresAfter)}`],
    hasExpiry !== undefined && ['expires', hasExpiry ? sql`<> ${NEVER}` : sql`= ${NEVER}`],
    usedSince !== undefined && ['last_used', sql`>= ${day(usedSince)}`],
    unusedSince !== undefined && ['last_used', sql`< ${day(unusedSince)}`],
    minBudgetUsed !== undefined && ['budget_used', sql`>= ${typed(Math.round(minBudgetUsed * WHOLE_BUDGET))}`],
  ];
  return bounds.filter((bound) => bound !== false);
}

function typed(value: KeyPosition[0]): Sql {
  return typeof value === 'number' ? sql`cast(${value} as bigint)` : sql`${value}`;
}
