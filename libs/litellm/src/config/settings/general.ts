import { ConfigError } from '@sluice/config';
import { DAY_MS, parseDuration } from '@sluice/core';
import type { LostControl } from './controls';
import type { LitellmFile } from '../input/read-file';
import { Reference, isMapping, listOf, namesOf, textOf, unlessEmpty, type Mapping, type Text } from '../input/values';

const RETENTION = 'maximum_spend_logs_retention_period';

const LOG_LEVELS: ReadonlyMap<string, string> = new Map(
  Object.entries({ DEBUG: 'info', INFO: 'info', WARNING: 'warn', ERROR: 'error', CRITICAL: 'error' }),
);

/** Returns Sluice's `settings` for the server itself. A restriction that they cannot express is added to `lost`. */
export function serverSettings(file: LitellmFile, lost: LostControl[]): Mapping {
  const { general, litellm, variables, notices } = file;
  const masterKey = readMasterKey(file);
  const guardsMetrics = litellm.flag('require_auth_for_metrics_endpoint');
  if (guardsMetrics && !file.keepsUnset && !masterKey && !variables.first('SLUICE_MASTER_KEY', 'SLUICE_METRICS_TOKEN'))
    throw new ConfigError([
      `${litellm.at('require_auth_for_metrics_endpoint')}: needs a master key or SLUICE_METRICS_TOKEN.`,
    ]);
  if (guardsMetrics)
    notices.add(litellm.at('require_auth_for_metrics_endpoint'), 'it takes the master key or SLUICE_METRICS_TOKEN');
  const megabytes = (key: string): string | undefined => {
    const size = general.number(key);
    return size ? `${Math.ceil(Math.min(size, 250) * 1024)}KiB` : undefined;
  };
  const retention = general
    .string(RETENTION)
    ?.replace(/^(\d+)(w|mo)$/, (_all, count: string, unit: string) => `${Number(count) * (unit === 'w' ? 7 : 30)}d`);
  const retentionMs = parseDuration(retention ?? '1d');
  if (retentionMs === undefined) throw new ConfigError([`${general.at(RETENTION)}: expected a span such as 30d`]);
  if (retentionMs < DAY_MS) lost.push([RETENTION, `${general.at(RETENTION)} below 1d`]);
  const isJson = litellm.flag('json_logs') ?? /^true$/i.test(textOf(variables.get('JSON_LOGS')) ?? '');
  const keepAlive = textOf(variables.get('KEEPALIVE_TIMEOUT'));
  const verify = [litellm.text('ssl_verify'), variables.first('SSL_VERIFY')].find((text) => text !== undefined);
  if (/^false$/i.test(textOf(verify) ?? ''))
    notices.notApplied('ssl_verify', 'certificates are always checked. Trust one with SSL_CERT_FILE');
  const bundle = /^(?:true|false|)$/i.test(textOf(verify) ?? '') ? undefined : verify;
  return {
    master_key: masterKey,
    metrics_token: guardsMetrics ? (masterKey ?? variables.get('SLUICE_MASTER_KEY')) : undefined,
    max_body_size: megabytes('max_request_size_mb'),
    max_response_size: megabytes('max_response_size_mb'),
    max_in_flight: general.number('global_max_parallel_requests') || undefined,
    ledger_retention: retentionMs < DAY_MS ? '1d' : retention,
    log_level: LOG_LEVELS.get(textOf(variables.get('LITELLM_LOG'))?.toUpperCase() ?? ''),
    log_format: isJson ? 'json' : undefined,
    keep_alive_timeout: keepAlive && `${keepAlive}s`,
    tls_cert_file: variables.declared('SSL_CERTFILE_PATH'),
    tls_key_file: variables.declared('SSL_KEYFILE_PATH'),
    ca_file: bundle ?? variables.first('SSL_CERT_FILE'),
  };
}

/** Returns the fields of `x-litellm` that say how requests are read. */
export function requestSettings({ general, litellm, variables, notices }: LitellmFile): Mapping {
  const mappings = listOf(general.take('user_header_mappings')).filter(isMapping);
  const isCustomer = ({ litellm_user_role: role }: Mapping): boolean => textOf(role) === 'customer';
  for (const { header_name: name } of mappings.filter((mapping) => !isCustomer(mapping)))
    notices.notApplied(`${general.at('user_header_mappings')}: ${textOf(name)}`, 'a header can name only an end user');
  const lower = (names: readonly (string | undefined)[]): readonly string[] | undefined =>
    unlessEmpty(names.flatMap((name) => name?.toLowerCase() ?? []));
  // What a model is known to refuse is always left out, which is all that `drop_params` asks for.
  litellm.take('drop_params');
  const modifies = litellm.flag('modify_params') ?? variables.first('LITELLM_MODIFY_PARAMS') !== undefined;
  return {
    modify_params: modifies || undefined,
    key_header: general.string('litellm_key_header_name')?.toLowerCase(),
    user_headers: lower([
      general.string('user_header_name'),
      ...mappings.filter(isCustomer).map(({ header_name: name }) => textOf(name)),
    ]),
    tag_headers: lower(namesOf(litellm.take('extra_spend_tag_headers'))),
    root_path: variables.first('SERVER_ROOT_PATH'),
  };
}

function readMasterKey({ general, variables, notices, keepsUnset }: LitellmFile): Text | undefined {
  const given = general.text('master_key');
  if (given !== undefined && (keepsUnset || textOf(given) !== undefined)) return given;
  const usual = variables.first('LITELLM_MASTER_KEY');
  if (usual === undefined && variables.first('SLUICE_MASTER_KEY') === undefined) {
    const name = given instanceof Reference ? given.variables[0] : 'LITELLM_MASTER_KEY';
    notices.add('master_key', `${name} is not set. LiteLLM would then be open to all, and Sluice never is`);
  }
  return usual;
}
