import type { Fields } from '@sluice/catalog';
import { resolveReferences, type Environment } from '@sluice/config';
import { invalidRequest } from '@sluice/core';
import { objectOf } from '@sluice/dialects';
import { credentialsOf } from '@sluice/stored-catalog';
import { Reference, unlessEmpty, type Mapping, type Text } from '../config/input/values';

/** LiteLLM's parameter for each field of a provider. */
const PARAMS: Readonly<Record<string, string>> = {
  base_url: 'api_base',
  api_key: 'api_key',
  api_version: 'api_version',
  project: 'vertex_project',
  credentials_file: 'vertex_credentials',
  credentials_json: 'vertex_credentials',
  access_key_id: 'aws_access_key_id',
  secret_access_key: 'aws_secret_access_key',
  session_token: 'aws_session_token',
  profile: 'aws_profile_name',
  role_arn: 'aws_role_name',
  external_id: 'aws_external_id',
};
const ORGANIZATION = 'openai-organization';

/** Returns a stored provider as `litellm_params`, without the headers that `patch` replaces. */
export function paramsOf(provider: Fields, environment: Environment, patch: Fields = {}): Mapping {
  const text = (given: unknown): Text => {
    const spelling = String(given);
    if (!spelling.includes('${')) return spelling;
    const { value, problems } = resolveReferences(spelling, environment);
    return new Reference(spelling, problems.length === 0 ? value : undefined, []);
  };
  const names = { ...PARAMS, region: provider.type === 'vertex' ? 'vertex_location' : 'aws_region_name' };
  const params = Object.entries(names).filter(([field]) => provider[field] !== undefined);
  const headers = Object.entries(objectOf(provider.headers)).filter(([name]) => !givesHeader(patch, name));
  return {
    ...Object.fromEntries(params.map(([field, param]) => [param, text(provider[field])])),
    extra_headers: unlessEmpty(Object.fromEntries(headers.map(([name, value]) => [name, text(value)]))),
  };
}

/** Throws if `patch` would send a credential that it does not give to another server. */
export function checkDestination(old: Fields, next: Fields, patch: Fields): void {
  const keys = ['base_url', 'region', ...(next.base_url === undefined ? ['type'] : [])];
  if (keys.every((key) => old[key] === next[key])) return;
  for (const path of credentialsOf('provider', next).keys()) {
    const header = /^headers\.(.*)/.exec(path)?.[1];
    const param = PARAMS[path] ?? (header === ORGANIZATION ? 'organization' : 'extra_headers');
    if (header === undefined ? patch[param] === undefined : !givesHeader(patch, header))
      throw invalidRequest(
        'credential_required',
        `"${param}" must be given again, because the deployment's server has changed.`,
        `litellm_params.${param}`,
      );
  }
}

function givesHeader(patch: Fields, name: string): boolean {
  return (name === ORGANIZATION ? patch.organization : (patch.extra_headers ?? patch.headers)) !== undefined;
}
