import type { DatabaseKind } from '../drivers/driver';

/**
 * Part of migration 4, and so never edited. Until then, all teams that had had one name shared their rows.
 *
 * The latest team of a name keeps the name as its id, so that journals, Valkey's counters and replicas of the
 * previous release stay right. Each deleted team before it gets the id `name#N`, and its rows are moved to that id.
 */
export function assignTeamIds(kind: DatabaseKind, nameType: string): string[] {
  return [
    ...findDeletedTeams(kind, nameType),
    ...moveRows(),
    ...moveSpend(),
    ...recordIds(),
    'drop table sluice.deleted_teams',
    'drop table sluice.former_keys',
  ];
}

/** A time as the 12 hex digits that the id of a request from that moment starts with, not counting its dash. */
export function hexTime(kind: DatabaseKind, time: string): string {
  return kind === 'postgres' ? `lpad(to_hex(${time}), 12, '0')` : `printf('%012x', ${time})`;
}

/** Fills two temporary tables: the deleted teams whose name was used again, and the last audit entry of their keys. */
function findDeletedTeams(kind: DatabaseKind, nameType: string): string[] {
  return [
    `create table sluice.deleted_teams (name ${nameType}, number integer, id ${nameType}, revision bigint,
      time bigint, hex_time ${nameType}, primary key (name, number))`,
    `insert into sluice.deleted_teams select target, number, target || '#' || number, id, time, ${hexTime(kind, 'time')} from (
      select target, id, time, row_number() over (partition by target order by id) as number
      from sluice.audit where action = 'team.delete') as deletions`,
    `create table sluice.former_keys (team ${nameType}, key_id ${nameType}, revision bigint, primary key (team, key_id))`,
    `insert into sluice.former_keys select team, target, max(id) from sluice.audit
      where action like 'key.%' and team in (select name from sluice.deleted_teams) group by team, target`,
    // A team in the config file leaves no audit entry, so later use of the name is the only sign of one.
    `delete from sluice.deleted_teams
      where revision in (select revision from sluice.teams where deleted_at is not null)
        and name not in (select team from sluice.keys where team is not null and revoked_at is null)
        and revision not in (
          select d.revision from sluice.deleted_teams as d join sluice.usage as t on t.team = d.name
          where t.span = 86400 and t.start + 86400000 > d.time and t.key_id not like 'user:%'
            and t.key_id not in (select key_id from sluice.former_keys as k where k.team = d.name))`,
  ];
}

/** A deleted team had no keys left, so the key tells whose a row is even within the hour or day of the deletion. */
const KEY_HAD_LEFT =
  'd.revision > (select k.revision from sluice.former_keys as k where k.team = t.team and k.key_id = t.key_id)';

function moveRows(): string[] {
  const sumEndedBefore = `t.start + t.span * 1000 <= d.time or ${KEY_HAD_LEFT}`;
  return [
    move('requests', `t.time < d.time or ${KEY_HAD_LEFT}`),
    move('usage', sumEndedBefore),
    move('tag_usage', sumEndedBefore),
    move('objects', `replace(t.request_id, '-', '') < d.hex_time or ${KEY_HAD_LEFT}`),
    "update sluice.objects set tenant = 'team:' || team where team in (select id from sluice.deleted_teams)",
    move('contents', "replace(t.id, '-', '') < d.hex_time"),
    move('keys', 't.revoked_at is not null and t.revision < d.revision'),
    move('audit', 't.id <= d.revision'),
    `delete from sluice.alerts where id in (select a.id from sluice.alerts as a, sluice.deleted_teams as d
      where a.time < d.time and substr(a.id, 1, length(d.name) + 6) = 'team:' || d.name || ' ')`,
    // Cache entries do not say which of the teams stored them.
    `insert into sluice.cache_purges as old select distinct 'team:' || name, 1 from sluice.deleted_teams where true
      on conflict (scope) do update set generation = old.generation + 1`,
  ];
}

/** Gives each row `t` to the first deleted team `d` for which `isOwn` holds. */
function move(table: string, isOwn: string): string {
  const owner = `(select d.id from sluice.deleted_teams as d where d.name = t.team and (${isOwn}) order by d.number limit 1)`;
  return `update sluice.${table} as t set team = ${owner}
    where team is not null and team in (select name from sluice.deleted_teams) and ${owner} is not null`;
}

function moveSpend(): string[] {
  const moved = (holder: string, sign: string): string =>
    `insert into sluice.spend as old select 'team:' || d.${holder}, t.start, ${sign}sum(t.cost)
      from sluice.deleted_teams as d join sluice.usage as t on t.team = d.id where t.span = 86400 group by 1, 2
      on conflict (holder, day) do update set cost = old.cost + excluded.cost`;
  return [
    moved('id', ''),
    moved('name', '-'),
    // Spend that an import carried in is dated a millisecond into its period. It stays if the latest team was imported.
    `update sluice.spend set holder = holder || '#1' where day % 86400000 = 1 and holder in (
      select 'team:' || name from sluice.deleted_teams where name not in (
        select name from sluice.teams where deleted_at is null and settings like '%"imported":%'))`,
  ];
}

/** A name that was used but is not stored belonged to a team in the config file. */
function recordIds(): string[] {
  return [
    `update sluice.teams as t set id = (select d.id from sluice.deleted_teams as d
      where d.name = t.name and d.revision = t.revision) where deleted_at is not null`,
    "insert into sluice.team_ids select name, number, id, 'api', 0 from sluice.deleted_teams",
    `insert into sluice.team_ids
      select name, 1 + (select count(*) from sluice.deleted_teams as d where d.name = used.name), name,
        case when name in (select name from sluice.teams where id is null) then 'api' else 'config' end, 0
      from (select name from sluice.teams union select team from sluice.keys union select team from sluice.objects
        union select team from sluice.usage where span = 86400) as used
      where name <> '' and name not in (select id from sluice.deleted_teams)`,
  ];
}
