import type { Fields, LoadedConfiguration } from '@sluice/catalog';
import { ConfigError } from '@sluice/config';
import { objectOf, parseJson } from '@sluice/dialects';
import { isConnectionParam } from '../config/model-list/connection';
import { digest } from '../stored-json';
import type { DeploymentRecord, ImportMark } from '../stored-models/records';
import { ownInfo, withoutNulls, type Spec } from '../stored-models/translator';
import { decrypt, looksEncrypted } from './decrypt';
import type { Row } from './litellm.repository';
import { textOf, timeOf, type Source } from './source';

/** A row of `LiteLLM_ProxyModelTable`, decrypted, with the values of the credential that it names. */
export interface WantedModel {
  readonly spec: Spec;
  readonly created: DeploymentRecord['created'];
  readonly imported: ImportMark;
  /** Why the row cannot be read, if it cannot. */
  readonly problem: string | undefined;
}

/** Returns LiteLLM's stored deployments, oldest first. Throws if the key decrypts none of their values. */
export function wantedModels(source: Source, loaded: LoadedConfiguration): WantedModel[] {
  const [salt, keys] = [loaded.environment().LITELLM_SALT_KEY, saltKeys(loaded)];
  const outcomes = new Set<boolean>();
  const open = (value: string): string | undefined => {
    const text = decrypt(value, ...keys);
    outcomes.add(text !== undefined);
    return text;
  };
  const models = source
    .all('models')
    .map((row) => wantedModel(row, source, open))
    .sort((a, b) => a.created.at.localeCompare(b.created.at) || a.spec.id.localeCompare(b.spec.id));
  if (outcomes.has(true) || outcomes.size === 0) return models;
  const cause =
    salt !== undefined
      ? "LITELLM_SALT_KEY does not decrypt LiteLLM's stored models"
      : `LITELLM_SALT_KEY is not set, and ${keys.length === 0 ? 'there is no master key to' : 'the master key does not'} decrypt LiteLLM's stored models`;
  throw new ConfigError([
    `${cause}. Set it to LiteLLM's salt key, or to its master key if it had none, or pass --skip-models. Nothing was imported.`,
  ]);
}

/** Returns the keys under which LiteLLM may have encrypted its values. */
export function saltKeys(loaded: LoadedConfiguration): string[] {
  const { LITELLM_SALT_KEY: salt, LITELLM_MASTER_KEY } = loaded.environment();
  const masterKeys = [loaded.config.settings.masterKey?.reveal(), LITELLM_MASTER_KEY];
  return (salt === undefined ? masterKeys : [salt]).filter((key) => key !== undefined);
}

function wantedModel(row: Row, source: Source, open: (value: string) => string | undefined): WantedModel {
  let problem: string | undefined;
  const decrypted = (fields: Fields): Fields =>
    Object.fromEntries(
      Object.entries(fields).map(([key, value]) => {
        const text = looksEncrypted(value) ? open(value) : value;
        if (text === undefined) problem ??= `Its ${key} was encrypted under another salt key.`;
        return [key, text];
      }),
    );
  const stored = jsonOf(row.litellm_params);
  const { litellm_credential_name: credential, ...own } = decrypted(stored);
  const named = credential ? source.get('credentials', credential) : undefined;
  if (credential && named === undefined)
    problem ??= `LiteLLM's database has no credential ${JSON.stringify(credential)}.`;
  const values = jsonOf(named?.credential_values);
  const params = {
    ...decrypted(values),
    ...Object.fromEntries(Object.entries(own).filter(([, value]) => value !== '')),
  };
  const info = ownInfo({ ...jsonOf(row.model_info), ...(row.blocked === true && { blocked: true }) });
  const name = textOf(row.model_name)?.trim() ?? '';
  const connection = Object.entries(stored).filter(([key]) => isConnectionParam(key));
  const vendor = [String(params.model).split('/', 1)[0], params.custom_llm_provider, params.use_chat_completions_api];
  return {
    spec: { id: String(row.model_id), name, params, info },
    created: { at: new Date(timeOf(row.created_at) ?? 0).toISOString(), by: textOf(row.created_by) ?? '' },
    imported: {
      source: source.name,
      row: digest([name, stored, values, info]),
      connection: digest([connection, values, vendor]),
    },
    problem,
  };
}

/** Some releases stored the JSON as a string within the JSON column. */
export function jsonOf(value: unknown): Fields {
  return withoutNulls(objectOf(typeof value === 'string' ? parseJson(value) : value));
}
