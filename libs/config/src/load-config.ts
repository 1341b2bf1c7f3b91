import { joinCertificates, readCertificates } from './certificates';
import { ConfigFile } from './config-file';
import { readTextFile, unknownVariables, variable, type Environment } from './environment';
import type { GuardrailConfig } from './guardrails';
import { mapping } from './kinds';
import type { ConfigSource, OtherFormat } from './other-format';
import { readPostgres } from './postgres/read-postgres';
import { ConfigError, checkNames, type Report } from './problems';
import { openAccessVariables, readAccess } from './read-access';
import { readGuardrails } from './read-guardrails';
import { readModels } from './read-models';
import { readOidc } from './read-oidc';
import { providersFromEnvironment, readProvider, type ProviderContext } from './read-providers';
import { readSettings } from './read-settings';
import { readTls } from './read-tls';
import { readTracing } from './read-tracing';
import { readValkeyUrl } from './read-valkey';
import { readWebhooks } from './read-webhooks';
import { Field, isMap, readSection, type Raw, type RawMap } from './section';
import { Settings } from './settings';
import type { ProviderConfig, Snapshot, Vendor } from './snapshot';
import { typedValueOf } from './typed-values';

export interface ConfigOptions {
  readonly flags: { readonly config?: string; readonly host?: string; readonly port?: string };
  readonly vendors: ReadonlyMap<string, Vendor>;
  /** Starts the fake provider and gives its base URL. Called only if the demo is needed. */
  readonly startDemo: () => Promise<string>;
  readonly otherFormat?: OtherFormat;
  /** From reading `.env`. */
  readonly warnings?: readonly string[];
}

class FileSection {
  @Field(mapping) settings: RawMap | undefined;
  @Field(mapping) providers: RawMap = new Map();
  @Field(mapping) models: RawMap = new Map();
  @Field(mapping) teams: RawMap = new Map();
  @Field(mapping) keys: RawMap = new Map();
  @Field(mapping) jwt: RawMap = new Map();
  @Field(mapping) guardrails: RawMap = new Map();
}

const NO_PROVIDER =
  'No provider is configured. Set a variable such as OPENAI_API_KEY, or name a file with --config or SLUICE_CONFIG.';
const NO_MASTER_KEY = 'SLUICE_MASTER_KEY: missing; it is required when NODE_ENV is production';

/** Made up, so that costs and budgets can be tried. */
const DEMO_PRICE: RawMap = new Map(Object.entries({ input: '1', output: '2' }));

/** Thrown where the demo could stand in. */
export class NoProviderError extends ConfigError {}

type Naming = Pick<ConfigOptions, 'flags' | 'otherFormat'>;

export function configPath({ flags, otherFormat }: Naming, environment: Environment): string | undefined {
  const own = flags.config ?? variable(environment, 'SLUICE_CONFIG');
  if (own !== undefined || otherFormat === undefined || variable(environment, 'SLUICE_CONFIG_INLINE')) return own;
  return variable(environment, otherFormat.pathVariable);
}

/** Reads everything, and throws one `ConfigError` with all that is wrong. It uses no network. */
export function loadConfig(options: ConfigOptions, given: Environment, demoUrl?: string): Snapshot {
  const source = findSource(options, given);
  const translated = source && options.otherFormat?.translate(source, given);
  const environment = translated?.environment ?? given;
  const production = variable(environment, 'NODE_ENV') === 'production';
  const problems: string[] = [];
  const file =
    source && new ConfigFile(source.name, (translated ?? source).text, environment, translated !== undefined);
  const variables = openAccessVariables(environment);
  const referenced = new Set(
    [file, variables.teams, variables.keys]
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

  const validSettings = readSettings(
    { flags: options.flags, environment, file: sections.settings, aliases: options.otherFormat?.aliases },
    report,
    problems,
  );
  if (production && validSettings !== undefined && validSettings.masterKey === undefined) problems.push(NO_MASTER_KEY);
  const settings = validSettings ?? new Settings();
  const sharedCa = readCertificates(settings.caFile, (problem) => problems.push(`SLUICE_CA_FILE: ${problem}`));
  const context: ProviderContext = { vendors: options.vendors, environment, sharedCa, warnings };

  const guardrails = readGuardrails(sections.guardrails, context, report);
  const declared = { guardrails: [...guardrails.keys()], providers: [...sections.providers.keys()] };
  checkNames('guardrail', settings.guardrails, declared.guardrails, [], (_path, problem) =>
    problems.push(`SLUICE_GUARDRAILS: ${problem}`),
  );
  const access = readAccess(
    { sections, variables, masterKey: settings.masterKey, ...declared },
    context,
    report,
    problems,
  );
  const postgres = readPostgres(settings, sections.settings, context, problems);
  const webhooks = readWebhooks(settings, context, problems);
  const oidc = readOidc(settings, context, problems);
  const tls = readTls(settings, problems);

  const tracing = readTracing(environment, problems, warnings);
  const providers = new Map<string, ProviderConfig | undefined>();
  const rawModels = new Map(sections.models);
  for (const [name, raw] of sections.providers) providers.set(name, readProvider(name, raw, context, report));
  if (providers.size > 0 && rawModels.size === 0) report(['models'], 'missing; expected at least one model');
  const problemsBefore = problems.length;
  for (const provider of providers.size === 0 ? providersFromEnvironment(context, problems) : []) {
    providers.set(provider.name, provider);
    if (!rawModels.has(`${provider.name}/*`)) rawModels.set(`${provider.name}/*`, servedBy(provider.name, '*'));
  }

  const demo = rawModels.size === 0 && providers.size === 0 && problems.length === problemsBefore;
  if (demo) {
    if (production || problems.length > 0)
      throw new ConfigError(production ? [...problems, NO_PROVIDER] : problems, warnings);
    if (demoUrl === undefined) throw new NoProviderError([NO_PROVIDER]);
    const fake = new Map(Object.entries({ type: 'openai-compatible', base_url: demoUrl }));
    providers.set('demo', readProvider('demo', fake, context, report));
    for (const name of ['demo', 'demo-embed']) rawModels.set(name, servedBy('demo', name, DEMO_PRICE));
  }
  const models = readModels(rawModels, { providers, vendors: options.vendors, settings, guardrails, report });
  if (problems.length > 0) throw new ConfigError(problems, warnings);

  if (settings.masterKey !== undefined && settings.masterKey.reveal().length < 16) {
    warnings.push('The master key is shorter than 16 characters, and could be guessed.');
  }
  return {
    production,
    settings,
    providers: [...providers.values()].filter((p) => p !== undefined),
    models,
    access,
    guardrails: guardrails as ReadonlyMap<string, GuardrailConfig>,
    valkey: settings.redisUrl && readValkeyUrl(settings.redisUrl.reveal(), joinCertificates([sharedCa], environment)),
    postgres,
    webhooks,
    oidc,
    tracing,
    tls,
    listedDeployments: translated?.deployments ?? [],
    extensions: extensionsIn(file?.content),
    demo,
    warnings,
  };
}

function findSource(options: Naming, environment: Environment): ConfigSource | undefined {
  const path = configPath(options, environment);
  // Not trimmed: the first line's indentation is part of the YAML.
  const inline = variable(environment, 'SLUICE_CONFIG_INLINE') && environment.SLUICE_CONFIG_INLINE;
  if (path !== undefined && inline !== undefined && options.flags.config === undefined) {
    throw new ConfigError(['SLUICE_CONFIG and SLUICE_CONFIG_INLINE are both set. Keep one.']);
  }
  if (path !== undefined) return { name: path, text: readTextFile(path) };
  return inline === undefined ? undefined : { name: 'SLUICE_CONFIG_INLINE', text: inline };
}

/** Top-level keys that start with `x-` are a place for YAML anchors, as they are in a compose file. */
function withoutExtensions(content: Raw): Raw {
  return isMap(content) ? new Map([...content].filter(([key]) => !key.startsWith('x-'))) : content;
}

function extensionsIn(content: Raw): Snapshot['extensions'] {
  const all = isMap(content) ? [...content] : [];
  return new Map(all.flatMap(([key, raw]) => (key.startsWith('x-') && isMap(raw) ? [[key, typedValueOf(raw)]] : [])));
}

function servedBy(provider: string, model: string, price?: RawMap): RawMap {
  return new Map([['targets', [new Map(Object.entries({ provider, model, price }))]]]);
}
