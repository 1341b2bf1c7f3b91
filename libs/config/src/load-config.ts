import { joinCertificates, readCertificates } from './network/certificates';
import { checkScimToken } from './identity/check-scim-token';
import { deniedKeyList } from './identity/read-denied-keys';
import { readOidc } from './identity/read-oidc';
import { ConfigFile } from './input/config-file';
import { unknownVariables, variable, type Environment } from './input/environment';
import { configPath, findConfigText, type ConfigOptions } from './input/find-file';
import type { ListedDeployment } from './input/other-format';
import type { NetworkContext } from './network/network-context';
import { openAccessVariables, readAccess, type AccessVariables } from './identity/read-access';
import { readModelFacts } from './settings/read-model-facts';
import { readS3 } from './settings/read-s3';
import { readSettings } from './settings/read-settings';
import { readTls } from './settings/read-tls';
import { readTracing } from './settings/read-tracing';
import { readWebhooks } from './settings/read-webhooks';
import { Settings } from './settings/settings';
import { SINGLE_PROCESS, checkWorkers, type Workers } from './settings/workers';
import type { Snapshot } from './snapshot';
import { readPostgres } from './stores/postgres/read-postgres';
import { readValkeyUrl } from './stores/read-valkey';
import { mapping } from './validation/kinds';
import { ConfigError, checkNames, type Report } from './validation/problems';
import { Field, isMap, readSection, type Raw, type RawMap } from './validation/section';
import { typedValueOf } from './validation/typed-values';

class FileSection {
  @Field(mapping) settings: RawMap | undefined;
  @Field(mapping) providers: RawMap = new Map();
  @Field(mapping) models: RawMap = new Map();
  @Field(mapping) mcpServers: RawMap = new Map();
  @Field(mapping) organization: RawMap | undefined;
  @Field(mapping) teams: RawMap = new Map();
  @Field(mapping) keys: RawMap = new Map();
  @Field(deniedKeyList) deniedKeys: readonly Raw[] = [];
  @Field(mapping) tags: RawMap = new Map();
  @Field(mapping) providerBudgets: RawMap = new Map();
  @Field(mapping) jwt: RawMap = new Map();
  @Field(mapping) guardrails: RawMap = new Map();
}

/**
 * The state of one load of the file and the environment. Every reader adds to the same lists, so that one run shows all
 * problems.
 */
export interface ConfigLoad extends NetworkContext {
  readonly production: boolean;
  readonly workers: Workers;
  /** The settings, or the defaults if any setting is invalid. */
  readonly settings: Settings;
  /** The file's top-level sections, whose contents are not validated yet. */
  readonly sections: FileSection;
  readonly accessVariables: AccessVariables;
  readonly extensions: Snapshot['extensions'];
  /** The deployments that a file in another format lists, including skipped ones. Empty for Sluice's own format. */
  readonly listedDeployments: readonly ListedDeployment[];
  /** Adds a problem to `problems`, with its line in the file. */
  readonly report: Report;
  readonly problems: string[];
  readonly warnings: string[];
}

const NO_MASTER_KEY = 'SLUICE_MASTER_KEY: missing; it is required when NODE_ENV is production';

/** Parses the file and reads the scalar settings. Throws a `ConfigError` only if the file is too broken to read on. */
export function beginLoad(options: ConfigOptions, given: Environment): ConfigLoad {
  const source = findConfigText(options, given);
  const translated = source && options.otherFormat?.translate(source, given);
  const environment = translated?.environment ?? given;
  const production = variable(environment, 'NODE_ENV') === 'production';
  const problems: string[] = [];
  const secretFiles = translated === undefined ? options.secretFiles : undefined;
  const file =
    source &&
    new ConfigFile(source.name, (translated ?? source).text, environment, translated !== undefined, secretFiles);
  const accessVariables = openAccessVariables(environment, options.secretFiles);
  const referenced = new Set(
    [file, ...Object.values(accessVariables)]
      .flatMap((text) => [...(text?.referenced ?? [])])
      .concat(options.otherFormat?.variables ?? []),
  );
  const warnings = [
    ...(options.warnings ?? []),
    ...unknownVariables(environment, referenced),
    ...(translated?.warnings ?? []),
  ];
  const report: Report = (path, problem) => problems.push(`${file?.locate(path) ?? path.join('.')}: ${problem}`);
  const sections = readSection(FileSection, withoutExtensions(file?.content ?? new Map()), [], report);
  if (sections === undefined || problems.length > 0) throw new ConfigError(problems, warnings);

  const { flags, workers = SINGLE_PROCESS } = options;
  const validSettings = readSettings(
    { flags, workerCount: workers.count, environment, file: sections.settings, aliases: options.otherFormat?.aliases },
    report,
    problems,
  );
  if (production && validSettings !== undefined && validSettings.masterKey === undefined) problems.push(NO_MASTER_KEY);
  if (validSettings !== undefined) checkWorkers(workers, validSettings, configPath(options, given), problems);
  const settings = validSettings ?? new Settings();
  return {
    environment,
    production,
    workers,
    settings,
    sharedCa: readCertificates(settings.caFile, (problem) => problems.push(`SLUICE_CA_FILE: ${problem}`)),
    sections,
    accessVariables,
    extensions: extensionsIn(file?.content),
    listedDeployments: translated?.deployments ?? [],
    report,
    problems,
    warnings,
  };
}

/**
 * Reads the rest of the process's configuration. `guardrails` holds the names that settings, keys and teams may refer
 * to. The result is valid only if `load.problems` is empty afterwards.
 */
export function readConfig(load: ConfigLoad, guardrails: readonly string[]): Snapshot {
  const { environment, settings, sections, accessVariables: variables, problems } = load;
  checkNames('guardrail', settings.guardrails, guardrails, [], (_path, problem) =>
    problems.push(`SLUICE_GUARDRAILS: ${problem}`),
  );
  const declared = { guardrails, providers: [...sections.providers.keys()] };
  const sources = { sections, variables, masterKey: settings.masterKey, ...declared };
  const access = readAccess(sources, load, load.report, problems);
  checkScimToken(settings, access.keys, problems);
  return {
    production: load.production,
    workers: load.workers,
    settings,
    access,
    postgres: readPostgres(settings, sections.settings, load, problems),
    webhooks: readWebhooks(settings, load, problems),
    s3: readS3(settings, load, problems),
    modelFacts: readModelFacts(settings, load),
    oidc: readOidc(settings, load, problems),
    tls: readTls(settings, problems),
    tracing: readTracing(settings, environment, problems, load.warnings),
    valkey:
      settings.redisUrl && readValkeyUrl(settings.redisUrl.reveal(), joinCertificates([load.sharedCa], environment)),
    extensions: load.extensions,
  };
}

/** Removes the top-level keys that start with `x-`, which hold YAML anchors, as they do in a Compose file. */
function withoutExtensions(content: Raw): Raw {
  return isMap(content) ? new Map([...content].filter(([key]) => !key.startsWith('x-'))) : content;
}

function extensionsIn(content: Raw): Snapshot['extensions'] {
  const all = isMap(content) ? [...content] : [];
  return new Map(all.flatMap(([key, raw]) => (key.startsWith('x-') && isMap(raw) ? [[key, typedValueOf(raw)]] : [])));
}
