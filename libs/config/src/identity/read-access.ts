import { hash } from 'node:crypto';
import type { Policy, Secret } from '@sluice/core';
import type { AccessConfig, JwtConfig, KeyConfig } from './access';
import { readDeniedKeys } from './read-denied-keys';
import { readJwt } from './read-jwt';
import { ConfigFile } from '../input/config-file';
import { variable, type Environment } from '../input/environment';
import type { SecretFiles } from '../input/secret-files';
import type { NetworkContext } from '../network/network-context';
import { readKey, readTeam, type Declared } from '../accounts/read-accounts';
import { readNamedAccounts, type NamedSections } from '../accounts/read-named-accounts';
import { checkNames, type Report } from '../validation/problems';
import { isMap, type Raw, type RawMap } from '../validation/section';

/** The variables that can hold the `teams`, `keys` and `denied_keys` sections, for deployments without a config file. */
const ACCESS_VARIABLES = { teams: 'SLUICE_TEAMS', keys: 'SLUICE_KEYS', deniedKeys: 'SLUICE_DENIED_KEYS' } as const;

export type AccessVariables = Partial<Record<keyof typeof ACCESS_VARIABLES, ConfigFile>>;

export interface AccessSources {
  readonly sections: Readonly<Record<'teams' | 'keys' | 'jwt', RawMap> & { deniedKeys: readonly Raw[] }> &
    NamedSections;
  readonly variables: AccessVariables;
  readonly masterKey: Secret | undefined;
  /** The names of the declared guardrails and providers. */
  readonly guardrails: readonly string[];
  readonly providers: readonly string[];
}

export function openAccessVariables(environment: Environment, secretFiles: SecretFiles | undefined): AccessVariables {
  const open = (name: string): ConfigFile | undefined =>
    variable(environment, name) === undefined
      ? undefined
      : new ConfigFile(name, environment[name] as string, environment, false, secretFiles);
  return {
    teams: open(ACCESS_VARIABLES.teams),
    keys: open(ACCESS_VARIABLES.keys),
    deniedKeys: open(ACCESS_VARIABLES.deniedKeys),
  };
}

export function readAccess(
  sources: AccessSources,
  context: NetworkContext,
  report: Report,
  problems: string[],
): AccessConfig {
  const declared = (section: 'teams' | 'keys' | 'jwt'): Declared[] => {
    const inFile = [...sources.sections[section]].map(([name, raw]) => ({ name, raw, path: [section, name], report }));
    const file = section === 'jwt' ? undefined : sources.variables[section];
    if (file === undefined) return inFile;
    const reportInVariable: Report = (path, problem) => problems.push(`${file.locate(path)}: ${problem}`);
    if (!isMap(file.content)) reportInVariable([], 'expected a mapping by name');
    const inVariable = [...(isMap(file.content) ? file.content : [])].map(([name, raw]) => ({
      name,
      raw,
      path: [name],
      report: reportInVariable,
    }));
    for (const { name, path } of inVariable)
      if (sources.sections[section].has(name)) reportInVariable(path, 'is in the file too');
    return [...inFile, ...inVariable];
  };

  const checkGuardrails = <T extends Policy>({ path, report }: Declared, policy: T | undefined): T | undefined => {
    checkNames('guardrail', policy?.guardrails ?? [], sources.guardrails, [...path, 'guardrails'], report);
    return policy;
  };

  const teams = new Map(declared('teams').map((team) => [team.name, checkGuardrails(team, readTeam(team))]));
  const namesByHash = new Map(sources.masterKey && [[hash('sha256', sources.masterKey.reveal()), 'master']]);
  const keys = declared('keys').flatMap((entry): KeyConfig | [] => {
    const key = checkGuardrails(entry, readKey(entry, teams));
    if (key === undefined) return [];
    checkNames('provider', key.rawProviders, sources.providers, [...entry.path, 'raw_providers'], entry.report);
    if (namesByHash.has(key.hash)) entry.report(entry.path, `is the same key as "${namesByHash.get(key.hash)}"`);
    namesByHash.set(key.hash, key.name);
    return key;
  });
  const issuers = new Set<string>();
  const jwt = declared('jwt').flatMap((entry): JwtConfig | [] => {
    const config = readJwt(entry, context);
    if (config === undefined) return [];
    if (issuers.size === issuers.add(config.keys.issuer).size) report([...entry.path, 'issuer'], 'appears twice');
    return config;
  });
  const named = readNamedAccounts(sources.sections, report);
  const deniedKeys = deniedKeysOf(sources, report, problems);
  return { named, teams: [...teams.values()].filter((team) => team !== undefined), keys, jwt, deniedKeys };
}

/** The variable adds to the file, so that neither can lift what the other denies. */
function deniedKeysOf({ sections, variables, masterKey }: AccessSources, report: Report, problems: string[]): string[] {
  const inFile = readDeniedKeys(sections.deniedKeys, ['denied_keys'], report, masterKey);
  const file = variables.deniedKeys;
  if (file === undefined) return inFile;
  const reportInVariable: Report = (path, problem) => problems.push(`${file.locate(path)}: ${problem}`);
  return [...inFile, ...readDeniedKeys(file.content, [], reportInVariable, masterKey)];
}
