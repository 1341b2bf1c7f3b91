import type { Session } from '../../session';
import { Sql, allOf, sql } from '../../sql';

/** The number of requests that one statement may rewrite. */
const RANGE_SIZE = 50_000;

const TAG_SUMS = [
  ...['requests', 'errors', 'input_tokens', 'cache_read_tokens', 'cache_write_tokens', 'output_tokens'],
  ...['reasoning_tokens', 'cost', 'estimated_requests', 'unpriced_requests', 'cache_hits', 'saved'],
  'histogram_requests',
];

/** Gives the users what was stored under the converted teams and keys. */
export async function moveLedger(session: Session): Promise<void> {
  // Without statistics for the new tables, PostgreSQL may choose a join that is quadratic.
  if (session.kind === 'postgres') await session.run(sql`analyze sluice.converted_teams, sluice.converted_keys`);
  for (const statement of [...copySpend(), ...moveObjects()]) await session.run(new Sql(statement));
  for (let after: string | undefined = ''; after !== undefined;) {
    const [last]: { id: string }[] = await session.rows<{ id: string }>(
      sql`select id from sluice.requests where id > ${after} order by id limit 1 offset ${RANGE_SIZE - 1}`,
    );
    const range = allOf(sql`id > ${after}`, last && sql`id <= ${last.id}`);
    await session.run(
      sql`update sluice.requests as t set ${new Sql(`${NEW_OWNER}, ${MARK_SPEND}`)} where ${range} and ${new Sql(HAS_USER)}`,
    );
    after = last?.id;
  }
}

/** Moves the sums of the converted teams to no team. */
export async function mergeRollups(session: Session): Promise<void> {
  const statements = [
    ...mergeRollup('usage', [], [...TAG_SUMS, 'exempt_requests', 'exempt_tokens']),
    ...mergeRollup('tag_usage', ['tag'], TAG_SUMS),
  ];
  for (const statement of statements) await session.run(new Sql(statement));
}

const OF_TEAM = '(select user_id from sluice.converted_teams as c where c.team = t.team)';
const OF_KEY = '(select user_id from sluice.converted_keys as c where c.key_id = t.key_id)';
const HAS_USER = `coalesce(${OF_TEAM}, ${OF_KEY}) is not null`;
const NEW_OWNER = `user_id = coalesce(${OF_TEAM}, ${OF_KEY}), team = case when ${OF_TEAM} is null then team end`;
/** Marks the requests that `copySpend` does not count for their user, so that a repricing does not count them either. */
const MARK_SPEND = `outside_user_spend = case when ${OF_TEAM} is null then 1 end`;

/**
 * The teams keep their spend, which replicas of the previous release still read. What a user's team keys have spent is
 * counted for the memberships only: the user's budget did not cover those keys, and they must not stop because of it.
 */
function copySpend(): string[] {
  return [
    `insert into sluice.spend (holder, day, cost) select 'user:' || c.user_id, s.day, s.cost
      from sluice.converted_teams as c join sluice.spend as s on s.holder = 'team:' || c.team`,
    `insert into sluice.spend (holder, day, cost) select 'member:' || c.user_id || '/' || u.team, u.start, sum(u.cost)
      from sluice.converted_keys as c join sluice.usage as u on u.key_id = c.key_id
      where u.span = 86400 and u.cost > 0 and u.team <> '' and u.team not in (select team from sluice.converted_teams)
      group by 1, 2`,
  ];
}

/** Two tenants can have a row for one object. Only the first of them moves, since the user can have only one. */
function moveObjects(): string[] {
  return [
    `update sluice.objects as t set ${NEW_OWNER} where ${HAS_USER}`,
    `update sluice.objects as t set tenant = 'user:' || user_id where user_id is not null and team is null
      and (id, tenant) in (select id, min(tenant) from sluice.objects where user_id is not null and team is null
        group by id, user_id)`,
  ];
}

function mergeRollup(table: string, moreKeys: readonly string[], sums: readonly string[]): string[] {
  const keys = ['span', 'start', 'key_id', 'model', ...moreKeys].join(', ');
  const isConverted = 'team in (select team from sluice.converted_teams)';
  return [
    `insert into sluice.${table} as old (${keys}, team, ${sums.join(', ')})
      select ${keys}, '', ${sums.map((sum) => `sum(${sum})`).join(', ')} from sluice.${table}
      where ${isConverted} group by ${keys}
      on conflict (span, start, team, ${['key_id', 'model', ...moreKeys].join(', ')})
      do update set ${sums.map((sum) => `${sum} = old.${sum} + excluded.${sum}`).join(', ')}`,
    `delete from sluice.${table} where ${isConverted}`,
  ];
}

/** During a rollout, replicas of the previous release still store files and batches under the converted teams. */
export function forwardLateObjects(session: Session): Promise<void> {
  const change = "new.team := null; new.tenant := 'user:' || owner;";
  return forward(session, 'objects', "new.team like 'user.%'", OF_NEW_TEAM, change);
}

/**
 * Replicas of the previous release know no users. This gives their requests to the user of the converted team or of the
 * key, and the ledger's backfill then adds them to the user's spend. A request keeps its team, since that replica sums
 * it under the team. For a row of this release, the trigger costs one comparison.
 */
export function forwardLateRequests(session: Session): Promise<void> {
  const owner = `coalesce(${OF_NEW_TEAM}, (select user_id from sluice.keys where id = new.key_id))`;
  return forward(session, 'requests', 'new.backfill = 2', owner, '');
}

const OF_NEW_TEAM = '(select user_id from sluice.converted_teams where team = new.team)';

async function forward(session: Session, table: string, when: string, owner: string, change: string): Promise<void> {
  await session.run(
    new Sql(`create function sluice.forward_${table}() returns trigger language plpgsql as $body$
      declare owner text := ${owner};
      begin if owner is not null then new.user_id := owner; ${change} end if; return new; end $body$`),
  );
  await session.run(
    new Sql(`create trigger forward_to_user before insert on sluice.${table} for each row
      when (${when}) execute function sluice.forward_${table}()`),
  );
}
