import { SettingsSql } from '@sluice/accounts';
import { PERIODS, periodAt, type Period } from '@sluice/core';
import { Sql, join, sql, type Session } from '@sluice/storage';

interface DefaultBudget {
  readonly period: Period;
}

/** A share is a whole number of millionths, so that a cursor can hold it exactly. */
export const WHOLE_BUDGET = 1_000_000;
const NO_BUDGET = -1;
const MAX_SHARE = 1e15;

/** Keeps the database from merging a subquery into its parent, which would compute a column once for each use. */
export const COMPUTE_ONCE = new Sql('limit 1000000000 offset 0');

/** Returns the ids of the users whose budgets are the most used. `fallback` is the organization's default budget. */
export async function mostSpentUsers(
  session: Session,
  fallback: DefaultBudget | undefined,
  limit: number,
): Promise<string[]> {
  const share = budgetShare(new SettingsSql(session), 'user', Date.now(), fallback);
  const rows = await session.rows<{ id: string }>(sql`
    select id from (select id, ${share} as share from sluice.users as account where deleted_at is null ${COMPUTE_ONCE}) as ranked
    where share >= 0 order by share desc, id limit ${limit}`);
  return rows.map(({ id }) => id);
}

/**
 * Returns the SQL for the share that is spent of an account's fullest budget, which is negative if it has no budget.
 * The query must call the account's table `account`.
 */
export function budgetShare(json: SettingsSql, kind: 'key' | 'user', now: number, fallback?: DefaultBudget): Sql {
  const shareOf = (budget: Sql): Sql => {
    const starts = PERIODS.map((period) => new Sql(`when '${period}' then ${periodAt(period, now).start}`));
    const spent = sql`(select cast(coalesce(sum(cost + correction), 0) as double precision) from sluice.spend
      where holder = '${new Sql(kind)}:' || account.id || coalesce(',' || ${json.text(budget, 'model')}, '')
        and day >= case ${json.text(budget, 'period')} ${join(starts, ' ')} end)`;
    const increase = sql`case when ${isAfter(json, json.text(budget, 'increase.expires_at'), now)}
      then ${json.number(budget, 'increase.usd')} else 0 end`;
    const limit = sql`nullif(round((${json.number(budget, 'usd')} + ${increase}) * 1e9), 0)`;
    return sql`coalesce(${spent} * ${new Sql(`${WHOLE_BUDGET}`)} / ${limit}, ${new Sql(`${WHOLE_BUDGET}`)})`;
  };
  const [greatest, least] = (json.isPostgres ? ['greatest', 'least'] : ['max', 'min']).map((name) => new Sql(name)) as [
    Sql,
    Sql,
  ];
  const main = fallback
    ? sql`coalesce(doc -> 'budget', ${defaultUnlessReplaced(json, fallback)})`
    : sql`doc -> 'budget'`;
  const none = new Sql(`${NO_BUDGET}`);
  const ofMain = sql`case when main is null then ${none} else ${greatest}(${shareOf(sql`main`)}, 0) end`;
  const ofOthers = sql`case when others is null then ${none} else
    (select coalesce(max(${greatest}(${shareOf(sql`item.value`)}, 0)), ${none}) from ${json.items(sql`others`)} as item) end`;
  const fullest = sql`floor(${least}(${greatest}(${ofMain}, ${ofOthers}), ${new Sql(`${MAX_SHARE}`)}))`;
  const mayHaveBudget = fallback ? sql`true` : json.contains(sql`account.settings`, '"budget');
  return sql`case when ${mayHaveBudget} then (select cast(${fullest} as bigint)
    from (select ${main} as main, doc -> 'budgets' as others
      from (select ${json.parse(sql`account.settings`)} as doc ${json.isPostgres ? COMPUTE_ONCE : sql``}) as parsed) as parts)
    else ${none} end`;
}

/** A default budget does not apply if the account's `budgets` has one for the same period and all models. */
function defaultUnlessReplaced(json: SettingsSql, fallback: DefaultBudget): Sql {
  const [period, model] = ['period', 'model'].map((field) => json.text(sql`own.value`, field)) as [Sql, Sql];
  const replacement = sql`select 1 from ${json.items(sql`doc -> 'budgets'`)} as own where ${period} = ${fallback.period} and ${model} is null`;
  return sql`case when doc -> 'budgets' is null or not exists (${replacement}) then ${json.parse(sql`${JSON.stringify(fallback)}`)} end`;
}

/** `moment` is a date, or a time with its zone. PostgreSQL compares it as text, since a cast can fail the whole query. */
function isAfter({ isPostgres }: SettingsSql, moment: Sql, now: number): Sql {
  const time = new Date(now).toISOString();
  if (!isPostgres) return sql`julianday(${moment}) > julianday(${time})`;
  const offset = sql`cast(coalesce(substring(${moment} from '[+-][0-9][0-9]:[0-9][0-9]$'), '0') as interval)`;
  const local = sql`to_char(cast(${time} as timestamp) + ${offset}, 'YYYY-MM-DD"T"HH24:MI:SS')`;
  return sql`${moment} is not null and left(${moment}, 19) > ${local}`;
}
