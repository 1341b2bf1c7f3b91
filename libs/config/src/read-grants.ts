import { hash } from 'node:crypto';
import {
  DEFAULT_ALERTS,
  MAX_BUDGET_USD,
  PERIODS,
  toNanoUsd,
  type Budget,
  type Period,
  type Secret,
} from '@sluice/core';
import { MAX_LIMIT, ROLES, TEAM_NAME, type Grant, type KeyConfig, type Role, type TeamConfig } from './access';
import {
  boolean,
  decimal,
  integer,
  mapping,
  matching,
  moment,
  nameList,
  names,
  oneOf,
  percentages,
  secret,
  text,
} from './kinds';
import { suggest, type Path, type Report } from './problems';
import { Field, readSection, type Raw, type RawMap } from './section';

/** Zero would be taken by some for "no limit" and by others for "nothing", so it is neither. */
export const limit = integer(1, MAX_LIMIT);

const role = { ...oneOf(ROLES), fromText: (value: string): string => value.toLowerCase().replace('-', '_') };

export class BudgetSection {
  @Field(decimal(MAX_BUDGET_USD), 'required') usd!: number;
  @Field(oneOf(PERIODS), 'required') period!: Period;
  @Field(percentages) alerts: readonly string[] | undefined;
}

export class TeamSection {
  @Field(names) models: readonly string[] | undefined;
  @Field(limit) rpm: number | undefined;
  @Field(limit) tpm: number | undefined;
  @Field(limit) rpd: number | undefined;
  @Field(limit) tpd: number | undefined;
  @Field(limit) maxConcurrent: number | undefined;
  @Field(mapping) budget: RawMap | undefined;
  @Field(integer(1, 1000)) weight: number = 1;
  @Field(nameList) guardrails: readonly string[] = [];
  @Field(boolean) logContent: boolean = false;
  @Field(boolean) blocked: boolean = false;
}

export class KeySection {
  @Field(secret) key: Secret | undefined;
  @Field({ ...matching(/^[\da-f]{64}$/i, '64 hex digits'), sensitive: true }) keySha256: string | undefined;
  @Field(text) team: string | undefined;
  @Field(names) models: readonly string[] | undefined;
  @Field(limit) rpm: number | undefined;
  @Field(limit) tpm: number | undefined;
  @Field(limit) rpd: number | undefined;
  @Field(limit) tpd: number | undefined;
  @Field(limit) maxConcurrent: number | undefined;
  @Field(mapping) budget: RawMap | undefined;
  @Field(role) role: Role | undefined;
  @Field(nameList) guardrails: readonly string[] = [];
  @Field(nameList) rawProviders: readonly string[] = [];
  @Field(moment) expiresAt: number | undefined;
  @Field(boolean) blocked: boolean = false;
}

/** One entry of `teams` or `keys`, and the way to report a problem in it. */
export interface Declared {
  readonly name: string;
  readonly raw: Raw;
  readonly path: Path;
  readonly report: Report;
}

/** By name. `undefined` is one that was declared wrongly, which has been reported already. */
export type Teams = ReadonlyMap<string, TeamConfig | undefined>;

const MIN_KEY_LENGTH = 16;

export function readTeam(declared: Declared): TeamConfig | undefined {
  const section = readGranting(TeamSection, declared);
  return section && { ...toGrant(declared, section), weight: section.weight, logContent: section.logContent };
}

export function readKey(declared: Declared, teams: Teams): KeyConfig | undefined {
  const { name, path, report } = declared;
  const section = readGranting(KeySection, declared);
  if (section === undefined) return undefined;
  const key = section.key?.reveal();
  if (section.role === 'team_admin' && section.team === undefined) report([...path, 'role'], 'needs a team');
  if (name === 'master') report(path, 'that name belongs to the master key');
  if ((key === undefined) === (section.keySha256 === undefined)) report(path, 'expected either key or key_sha256');
  if (key !== undefined && key.length < MIN_KEY_LENGTH)
    report([...path, 'key'], `expected at least ${MIN_KEY_LENGTH} characters`);
  return {
    ...toGrant(declared, section),
    role: section.role,
    rawProviders: section.rawProviders,
    hash: key === undefined ? (section.keySha256?.toLowerCase() ?? name) : hash('sha256', key),
    team: section.team === undefined ? undefined : findTeam(section.team, teams, [...path, 'team'], report),
    expiresAt: section.expiresAt,
  };
}

export function findTeam(name: string, teams: Teams, path: Path, report: Report): TeamConfig | undefined {
  if (!teams.has(name)) report(path, `unknown team "${name}". ${suggest(name, [...teams.keys()])}`);
  return teams.get(name);
}

function readGranting<T extends object>(
  section: new () => T,
  { name, raw = new Map(), path, report }: Declared,
): T | undefined {
  if (!TEAM_NAME.test(name))
    report(path, 'expected a name of up to 64 letters, digits, dots, dashes, underscores or @');
  // Elsewhere a blank is as good as absent. Here that would lift a restriction.
  for (const [key, value] of raw instanceof Map ? (raw as Map<string, Raw>) : []) {
    if (value === undefined || (typeof value === 'string' && value.trim() === ''))
      report([...path, key], 'is blank. Give it a value, or remove it');
  }
  return readSection(section, raw, path, report);
}

function toGrant({ name, path, report }: Declared, section: TeamSection | KeySection): Grant {
  const { models, blocked, guardrails, rpm, tpm, rpd, tpd, maxConcurrent } = section;
  const budget = section.budget && readBudget(section.budget, [...path, 'budget'], report);
  return { name, models, blocked, guardrails, budget, limits: { rpm, tpm, rpd, tpd, maxConcurrent } };
}

function readBudget(raw: RawMap, path: Path, report: Report): Budget | undefined {
  const section = readSection(BudgetSection, raw, path, report);
  return (
    section && {
      limit: toNanoUsd(section.usd),
      period: section.period,
      alerts: section.alerts?.map(Number) ?? DEFAULT_ALERTS,
    }
  );
}
