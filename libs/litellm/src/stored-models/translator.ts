import { StoredAccess, describeProblems, type Fields, type LoadedConfiguration } from '@sluice/catalog';
import { ConfigError, SecretFiles, isRecord, type Environment } from '@sluice/config';
import { invalidRequest, type GatewayError } from '@sluice/core';
import { fileOf, type LitellmFile } from '../config/input/read-file';
import { Section, isOn } from '../config/input/section';
import { isMapping, namesOf, referencesIn, rendered, type Mapping, type Value } from '../config/input/values';
import { Variables } from '../config/input/variables';
import { isConnectionParam } from '../config/model-list/connection';
import type { Deployment } from '../config/model-list/deployment';
import { readSingleEntry } from '../config/model-list/model-list';
import { Skip } from '../config/model-list/skip';
import { Notices } from '../config/notices';
import { acknowledgedIn } from '../config/settings/controls';
import { readLitellmSection } from '../deployments/section';
import { ACKNOWLEDGE } from '../names';

/** A deployment in LiteLLM's format. */
export interface Spec {
  readonly id: string;
  readonly name: string;
  readonly params: Fields;
  readonly info: Fields;
}

export interface Translated {
  readonly deployment: Deployment;
  /** The fields of the deployment's provider. */
  readonly provider: Fields;
  /** The parameters that may be stored unencrypted. */
  readonly ownParams: Fields;
  readonly notices: Notices;
}

const SECRET_NAME = /(?:^|[_-])(?:api[_-]?key|secret|password|authorization|(?:access|auth)_token)$/i;

/** Translates stored deployments as the file's `model_list` is translated, under the file's settings. */
export class Translator {
  readonly environment: Environment;
  private readonly defaults: Mapping;

  constructor(readonly loaded: LoadedConfiguration) {
    this.environment = loaded.environment();
    this.defaults = readLitellmSection(loaded.config).storedDefaults as Mapping;
  }

  /** Returns a LiteLLM file that has only the settings for stored deployments. */
  file(): LitellmFile {
    return fileOf(this.defaults, new Variables(this.environment, {}), new Notices(), true);
  }

  /** `inherited` has the connection settings of the provider so far. Throws a 400 if the result cannot be served. */
  translate({ name, params, info }: Spec, inherited: Mapping = {}): Translated {
    const file = this.file();
    const given = Object.entries(file.variables.resolve(params as Mapping) as Mapping);
    for (const [key, value] of given) this.checkParam(key, value);
    // An empty text removes a parameter.
    const all = Object.entries({ ...inherited, ...Object.fromEntries(given) }).filter(([, value]) => value !== '');
    const ownParams = Object.fromEntries(all.filter(([key]) => !isConnectionParam(key)));
    const secret = secretIn({ extra_body: ownParams.extra_body, model_info: info }, '');
    if (secret !== undefined) throw unusable(`its ${secret} looks like a credential, and would not be encrypted`);
    const item = { litellm_params: Object.fromEntries(all), model_info: info as Mapping };
    const deployment = refusing(() => readSingleEntry(name, item, file));
    if (referencesIn(deployment.target).length > 0) throw unusable('its safety settings refer to a variable');
    this.checkControls(deployment, item.litellm_params, file);
    const provider = rendered(deployment.connection.fields, ({ spelling }) => spelling) as Fields;
    return { deployment, provider, ownParams, notices: file.notices };
  }

  /** Throws a 400 if a stored provider could not have these fields. `params` are those that they came from. */
  checkProvider(fields: Fields, params: Fields): void {
    const [problems] = this.loaded.mergeAlone({ kind: 'provider', name: PROBE, fields }).problems.values();
    if (problems === undefined) return;
    const isUsualKey = !params.api_key && problems.some(({ path }) => path[0] === 'api_key') && 'api_key' in fields;
    const cause = isUsualKey
      ? "it has no api_key, and the provider's usual variable cannot give one"
      : 'of its provider';
    throw unusable(`${cause} (${describeProblems(problems)})`);
  }

  /** Variables are checked before anything reads them, so that no error can quote one that is forbidden. */
  private checkParam(key: string, value: Value | undefined): void {
    if (/^\s*litellm_credential_name\s*$/i.test(key) && isOn(value))
      throw unusable(
        "a stored deployment cannot use its litellm_credential_name. Give the credential's values instead",
      );
    const access = new StoredAccess(this.loaded.config.settings, this.environment, new SecretFiles());
    for (const { spelling } of referencesIn(value)) {
      if (!isConnectionParam(key)) throw unusable(`its ${key} is a variable, which only a connection setting may be`);
      access.resolve({ kind: 'provider', name: PROBE, fields: { spelling } }, [], [], (_path, problem) => {
        throw unusable(`of its ${key}: ${problem}`);
      });
    }
  }

  private checkControls({ lostControls, budget, prefix }: Deployment, params: Mapping, file: LitellmFile): void {
    const isAcknowledged = acknowledgedIn(file);
    const budgets = file.router.peek('provider_budget_config');
    const lost = [
      ...lostControls.map(([name]) => [name, `its ${name}`]),
      ...namesOf(new Section('', params, file.notices).peek('guardrails')).map((name) => [
        name,
        `its guardrail ${name}`,
      ]),
      ...(budget.usd === undefined ? [] : [['max_budget', 'its max_budget']]),
      ...(isMapping(budgets) && prefix in budgets
        ? [['provider_budget_config', `the file's budget for ${prefix}`]]
        : []),
    ] as [string, string][];
    for (const [name, what] of lost) {
      if (!isAcknowledged(name))
        throw unusable(`${what} would not be enforced. To do without it, add ${name} to ${ACKNOWLEDGE}`);
      file.notices.add(what, `not enforced, and ${ACKNOWLEDGE} accepts that`);
    }
  }
}

/** The name under which a provider is validated before it has one. */
const PROBE = 'litellm.new-provider';

/** `reason` completes "... because". */
export function unusable(reason: string): GatewayError {
  return invalidRequest('invalid_value', `The deployment cannot be stored, because ${reason.replace(/\.$/, '')}.`);
}

/** Runs a part of the file's translation, and turns its errors into a 400. */
export function refusing<T>(work: () => T): T {
  try {
    return work();
  } catch (error) {
    if (error instanceof Skip) throw unusable(error.message);
    throw error instanceof ConfigError ? unusable(`of ${error.problems.join(' ')}`) : error;
  }
}

/** Returns the path of the first text whose name is that of a credential. */
function secretIn(value: unknown, path: string): string | undefined {
  if (!isRecord(value) && !Array.isArray(value)) return undefined;
  for (const [key, item] of Object.entries(value)) {
    const isSecret =
      typeof item === 'string' && (SECRET_NAME.test(key) || `${path}${key}`.endsWith('authentication.key'));
    const found = isSecret ? `${path}${key}` : secretIn(item, `${path}${key}.`);
    if (found !== undefined) return found;
  }
  return undefined;
}

/** LiteLLM reads null as "not given". */
export function withoutNulls(fields: Fields): Fields {
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== null));
}

/** Returns `model_info` without the fields that the gateway sets itself, and without an empty `team_id`. */
export function ownInfo(info: Fields): Fields {
  const isOwn = ([key, value]: [string, unknown]): boolean =>
    key !== 'id' && key !== 'db_model' && (key !== 'team_id' || value !== '');
  return Object.fromEntries(Object.entries(withoutNulls(info)).filter(isOwn));
}
