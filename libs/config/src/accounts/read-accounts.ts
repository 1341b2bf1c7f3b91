import { hash } from 'node:crypto';
import { parseMoment, type Secret } from '@sluice/core';
import { TEAM_NAME, type KeyConfig, type TeamConfig } from '../identity/access';
import { budgetsProblem, toPolicy, toTeamConfig, type PolicySettings, type SettingsOf } from './account-settings';
import { KeyFields, TeamSection } from './accounts.dto';
import { expectedTools } from './tool-patterns';
import { matching, secret } from '../validation/kinds';
import { suggest, type Path, type Report } from '../validation/problems';
import { Field, isMap, readSection, type Raw } from '../validation/section';

/** A key in the config file also states its secret, or the hash of its secret. */
export class KeySection extends KeyFields {
  @Field(secret) key?: Secret;
  @Field({ ...matching(/^[\da-f]{64}$/i, '64 hex digits'), sensitive: true }) keySha256?: string;
}

/** An entry of `teams`, `keys` or `jwt`, with the function that reports its problems. */
export interface Declared {
  readonly name: string;
  readonly raw: Raw;
  readonly path: Path;
  readonly report: Report;
}

/** The declared teams by name. A team is `undefined` if it is invalid, which has already been reported. */
export type Teams = ReadonlyMap<string, TeamConfig | undefined>;

const MIN_KEY_LENGTH = 16;

export function readTeam(declared: Declared): TeamConfig | undefined {
  const section = readAccount(TeamSection, declared);
  return section && toTeamConfig(declared.name, section);
}

export function readKey(declared: Declared, teams: Teams): KeyConfig | undefined {
  const { name, path, report } = declared;
  const section = readAccount(KeySection, declared);
  if (section === undefined) return undefined;
  const key = section.key?.reveal();
  if (section.role === 'team_admin' && section.team === undefined) report([...path, 'role'], 'needs a team');
  if (name === 'master') report(path, 'that name belongs to the master key');
  if ((key === undefined) === (section.keySha256 === undefined)) report(path, 'expected either key or key_sha256');
  if (key !== undefined && key.length < MIN_KEY_LENGTH)
    report([...path, 'key'], `expected at least ${MIN_KEY_LENGTH} characters`);
  return {
    ...toPolicy(section),
    name,
    role: section.role,
    rawProviders: section.raw_providers ?? [],
    hash: key === undefined ? (section.keySha256?.toLowerCase() ?? name) : hash('sha256', key),
    team: section.team === undefined ? undefined : findTeam(section.team, teams, [...path, 'team'], report),
    expiresAt: section.expires_at === undefined ? undefined : parseMoment(section.expires_at),
  };
}

export function findTeam(name: string, teams: Teams, path: Path, report: Report): TeamConfig | undefined {
  if (!teams.has(name)) report(path, `unknown team "${name}". ${suggest(name, [...teams.keys()])}`);
  return teams.get(name);
}

function readAccount<T extends object>(section: new () => T, declared: Declared): SettingsOf<T> | undefined {
  if (!TEAM_NAME.test(declared.name))
    declared.report(declared.path, 'expected a name of up to 64 letters, digits, dots, dashes, underscores or @');
  return readPolicy(section, declared);
}

export function readPolicy<T extends object>(
  section: new () => T,
  { raw = new Map(), path, report }: Declared,
  isProvider = false,
): SettingsOf<T> | undefined {
  reportBlanks(raw, path, report);
  // The file cannot set a field to null.
  const settings = readSection(section, raw, path, report) as SettingsOf<T> | undefined;
  const problem = settings && budgetsProblem(settings, isProvider);
  if (problem !== undefined) report([...path, 'budgets'], problem);
  const expected = expectedTools((settings as PolicySettings | undefined)?.tools ?? []);
  if (expected !== undefined) report([...path, 'tools'], `expected ${expected}`);
  return settings;
}

/** Other sections treat a blank value as absent. In an account, that would silently lift a restriction. */
function reportBlanks(raw: Raw, path: Path, report: Report): void {
  for (const [key, value] of isMap(raw) ? raw : []) {
    if (value === undefined || (typeof value === 'string' && value.trim() === ''))
      report([...path, key], 'is blank. Give it a value, or remove it');
    else if (key.endsWith('_limits')) reportBlanks(value, [...path, key], report);
  }
}
