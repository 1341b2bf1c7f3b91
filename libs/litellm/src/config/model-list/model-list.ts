import { hash } from 'node:crypto';
import { buildCatalog } from '@sluice/catalog';
import {
  ConfigError,
  ConfigFile,
  Settings,
  formatPath,
  type ListedDeployment,
  type RawMap,
  type Report,
} from '@sluice/config';
import { PRESETS } from '@sluice/providers';
import type { LitellmFile } from '../input/read-file';
import { Section, isOn } from '../input/section';
import {
  Reference,
  isList,
  isMapping,
  listOf,
  namesOf,
  rendered,
  resolved,
  textOf,
  unresolved,
  type Mapping,
  type Value,
} from '../input/values';
import { readDeployment, type Deployment, type Entry } from './deployment';
import { hasSafety } from './provider-fields';
import { Disabled, Skip } from './skip';
import { VENDORS } from './vendors';

/** Placeholders for variables that are not set yet, so that the rest of a provider can be validated. */
const PLACEHOLDERS: Readonly<Record<string, string>> = {
  base_url: 'https://example.com',
  role_arn: 'arn:aws:iam::1:role/any',
};

export interface ModelList {
  /** The deployments that can be served. */
  readonly deployments: readonly Deployment[];
  /** The skipped deployments. A restricted one was meant to filter its requests, or to keep some clients out. */
  readonly skipped: readonly { readonly name: string; readonly isRestricted: boolean }[];
  /** Both served and skipped deployments, for comparing one load with the next. */
  readonly listed: readonly ListedDeployment[];
}

/** Reads `model_list`, and adds a notice for each deployment that is skipped. */
export function readModelList(file: LitellmFile): ModelList {
  const list = file.top.take('model_list') ?? [];
  if (!isList(list)) throw new ConfigError(['model_list: expected a list']);
  const credentials = readCredentials(file);
  const shared = file.router.section('default_litellm_params');
  const skipped: ModelList['skipped'][number][] = [];
  const listed: ListedDeployment[] = [];
  const repeats = new Map<string, number>();
  const served = list.flatMap((item, i) => {
    const spelt = isMapping(item) ? Object.entries(item).find(([key]) => /^\s*model_name\s*$/i.test(key)) : undefined;
    const name = textOf(spelt?.[1]);
    const where = `model_list[${i}]${name === undefined ? '' : ` (${name.slice(0, 100)})`}`;
    let entry: Entry | undefined;
    try {
      entry = openEntry(where, item, file);
      if (name === undefined) throw new Skip('it has no model_name');
      const credential = entry.params.string('litellm_credential_name');
      const values = credential === undefined ? shared : credentials.get(credential);
      if (values === undefined) throw new Skip(`credential_list has no "${credential}"`);
      for (const defaults of [values, shared]) entry.params.inherit(defaults);
      checkEnvironment(entry, file);
      const deployments = readEntry(name, entry, file);
      for (const [key] of entry.own.unread) file.notices.notApplied(`${where}.${key}`, 'it is not a known key');
      listed.push(...deployments.map(({ id }) => ({ id, model: name })));
      return deployments;
    } catch (error) {
      if (!(error instanceof Skip || error instanceof ConfigError)) throw error;
      const statement = `skipped, because ${error.message.replace(`${where}.`, 'of its ').replace(/\.$/, '')}`;
      file.notices.add(where, statement);
      if (name !== undefined) skipped.push({ name, isRestricted: entry !== undefined && isRestricted(entry) });
      const digest = hash('sha256', JSON.stringify(unresolved(item)));
      repeats.set(digest, (repeats.get(digest) ?? 0) + 1);
      const id = `${digest} ${repeats.get(digest)}`;
      if (!(error instanceof Disabled)) listed.push({ id, model: name, skipped: `${where}: ${statement}` });
      return [];
    }
  });
  return { deployments: served, skipped, listed };
}

/** Reads an entry that is not part of the file's list. Throws a `Skip` or a `ConfigError` if it cannot be served. */
export function readSingleEntry(name: string, item: Mapping, file: LitellmFile): Deployment {
  const entry = openEntry(name, item, file);
  entry.params.inherit(file.router.section('default_litellm_params'));
  checkEnvironment(entry, file);
  if (textOf(entry.params.peek('model')) === '*' && entry.params.peek('custom_llm_provider') === undefined)
    throw new Skip('its model is "*", which works only in the file. Name a provider, as in openai/*');
  return readEntry(name, entry, file)[0] as Deployment;
}

function isRestricted({ params, info }: Entry): boolean {
  return hasSafety(params) || [info.peek('team_id'), info.peek('blocked'), params.peek('mock_response')].some(isOn);
}

function openEntry(where: string, item: Value, { notices }: LitellmFile): Entry {
  if (!isMapping(item)) throw new Skip('it is not a mapping');
  const own = new Section(where, item, notices);
  own.take('model_name');
  const info = own.section('model_info');
  return {
    where,
    own,
    params: own.section('litellm_params'),
    info,
    givenInfo: (own.peek('model_info') ?? {}) as Mapping,
  };
}

function readCredentials({ top, notices }: LitellmFile): Map<string | undefined, Section> {
  return new Map(
    listOf(top.take('credential_list')).map((item, i) => {
      const entry = new Section(`credential_list[${i}]`, item, notices);
      return [entry.string('credential_name'), entry.section('credential_values')];
    }),
  );
}

function checkEnvironment({ info }: Entry, { variables }: LitellmFile): void {
  const supported = namesOf(info.take('supported_environments'));
  if (supported.length > 0 && !supported.includes(textOf(variables.get('LITELLM_ENVIRONMENT')) ?? ''))
    throw new Disabled('LITELLM_ENVIRONMENT is not among its supported_environments');
}

function readEntry(name: string, entry: Entry, file: LitellmFile): Deployment[] {
  const given = entry.params.take('model');
  const spelling = textOf(given);
  if (spelling === undefined) {
    const unset = given instanceof Reference ? `the variable ${given.variables.join(', ')} is not set` : undefined;
    throw new Skip(unset ?? 'it has no litellm_params.model');
  }
  if (spelling !== '*' || entry.params.peek('custom_llm_provider') !== undefined)
    return [validated(readDeployment(name, spelling, entry, file))];
  // The model `*` stands for every provider whose usual variable holds a key.
  const prefixes = [...VENDORS].filter(([, { keys, needsKey }]) => needsKey && file.variables.first(...keys));
  if (name !== '*' || prefixes.length === 0)
    throw new Skip('its model is "*", which needs the model_name "*" and a variable such as OPENAI_API_KEY');
  return prefixes.map(([prefix]) => validated(readDeployment(`${prefix}/*`, `${prefix}/*`, entry, file)));
}

/**
 * Runs the catalog's validator on a single deployment, so that an invalid one is skipped and cannot stop the others.
 */
function validated(deployment: Deployment): Deployment {
  const { name, connection, model, target } = deployment;
  const provider = Object.entries(connection.fields).map(([key, value]) => [
    key,
    rendered(value, (reference) => resolved(reference) ?? PLACEHOLDERS[key] ?? 'any'),
  ]);
  const file = {
    providers: { it: Object.fromEntries(provider) as object },
    // The safety settings have already been validated, with placeholders of their own.
    models: { [name]: { targets: [rendered({ provider: 'it', model, ...target, safety: undefined }, resolved)] } },
  };
  const sections = new ConfigFile('its entry', JSON.stringify(file), {}).content as ReadonlyMap<string, RawMap>;
  const report: Report = (path, problem) => {
    // The message names only the field, because the operator did not write the provider or the target around it.
    const field = path.slice(path[0] === 'providers' ? 2 : 4);
    if (field[0] === 'base_url') field[0] = 'api_base';
    if (field[0] === 'credentials_json') field[0] = 'vertex_credentials';
    throw new Skip(`of its ${formatPath(field.length === 0 ? path : field)}: ${problem}`);
  };
  buildCatalog([{ providers: sections.get('providers') as RawMap, models: sections.get('models'), report }], {
    vendors: PRESETS,
    settings: new Settings(),
    guardrails: new Map(),
    environment: {},
    sharedCa: undefined,
    warnings: [],
  });
  return deployment;
}
