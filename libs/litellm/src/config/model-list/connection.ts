import { hash } from 'node:crypto';
import { objectOf, parseJson } from '@sluice/dialects';
import type { LitellmFile } from '../input/read-file';
import type { Section } from '../input/section';
import { Skip } from './skip';
import type { Upstream } from './upstream';
import {
  Reference,
  changed,
  isMapping,
  joined,
  referencesIn,
  rendered,
  textOf,
  unlessEmpty,
  type Mapping,
  type Text,
  type Value,
} from '../input/values';
import { inferPrefix } from './vendors';

/** A Sluice provider. Deployments with the same connection settings share one. */
export interface Connection {
  readonly name: string;
  readonly fields: Mapping;
}

const DEFAULT_AZURE_VERSION = '2025-02-01-preview';

/** Returns true for the `litellm_params` that belong to a provider. Any of them may hold a credential. */
export function isConnectionParam(name: string): boolean {
  return /^(?:api_|aws_|azure_|vertex_(?!ai_safety))|^(?:base_url|organization|(?:extra_)?headers|litellm_credential_name)$/i.test(
    name.trim(),
  );
}

export function readConnection(upstream: Upstream, params: Section, where: string, file: LitellmFile): Connection {
  const reader = new ConnectionReader(upstream, params, where, file);
  const fields = reader.read();
  // Stored files are pinned to a provider's name, so it must not depend on the order of the file.
  const digest = hash('sha256', JSON.stringify(rendered(fields, ({ spelling }) => spelling))).slice(0, 6);
  const stem = upstream.prefix === 'azure_ai' ? upstream.prefix : upstream.prefix.replace(/_(?:ai|chat|ai_beta)$/, '');
  const { type, api_key: key, ...rest } = fields;
  const isUsual = key instanceof Reference && key.variables[0] === upstream.vendor.keys[0] && !unlessEmpty(rest);
  return { name: isUsual && type === stem ? stem : `${stem}-${digest}`, fields };
}

class ConnectionReader {
  constructor(
    private readonly upstream: Upstream,
    private readonly params: Section,
    private readonly where: string,
    private readonly file: LitellmFile,
  ) {}

  read(): Mapping {
    const { vendor, model, onlyResponses } = this.upstream;
    const base =
      this.textOrSkip('api_base') ??
      this.textOrSkip('base_url') ??
      (vendor.type === 'bedrock' ? this.textOrSkip('aws_bedrock_runtime_endpoint') : undefined) ??
      this.file.variables.first(...vendor.bases);
    // In LiteLLM, `openai/` with a URL names any compatible server, and few of those support the Responses API.
    const isCompatibleServer =
      vendor.type === 'openai' && base !== undefined && !onlyResponses && !isOpenaiItself(textOf(base), model);
    // A wildcard may still match some of OpenAI's own models, which should get OpenAI's prices.
    const type = isCompatibleServer && !model.includes('*') ? 'openai-compatible' : vendor.type;
    const onlyChat =
      (this.params.flag('use_chat_completions_api') || isCompatibleServer) && (type === 'openai' || type === 'azure');
    const own = type === 'bedrock' ? this.aws() : type === 'vertex' ? this.google() : {};
    const hasOtherCredentials = (own.access_key_id ?? own.profile ?? own.role_arn) !== undefined;
    return {
      type,
      base_url: base === undefined ? this.defaultBase() : this.normalizedBase(base),
      api_key: hasOtherCredentials ? undefined : this.key(base === undefined && vendor.needsKey),
      api: onlyResponses ? 'responses' : onlyChat ? 'chat' : undefined,
      api_version: type === 'azure' ? this.azureVersion() : undefined,
      ...own,
      headers: this.headers(),
    };
  }

  /**
   * Returns a parameter, and skips the deployment if its variable is not set. Using a default instead could send the
   * key or the prompt to the wrong server.
   */
  private textOrSkip(key: string): Text | undefined {
    const text = this.params.text(key);
    if (text instanceof Reference && text.value === undefined && !this.file.keepsUnset)
      throw new Skip(`the variable ${text.variables.join(', ')} is not set`);
    return text;
  }

  private key(isRequired: boolean): Text | undefined {
    const { keys } = this.upstream.vendor;
    const { variables, notices, keepsUnset } = this.file;
    const given = this.params.text('api_key');
    if (given !== undefined && (keepsUnset || textOf(given) !== undefined)) return given;
    const usual = variables.first(...keys);
    const unset = given instanceof Reference ? given.variables[0] : undefined;
    if (unset !== undefined && usual === undefined) throw new Skip(`the variable ${unset} is not set`);
    if (unset !== undefined)
      notices.add(this.where, `${unset} is not set, so the provider's usual variable gives the key, as in LiteLLM`);
    if (usual !== undefined || !isRequired) return usual;
    if (keepsUnset) return variables.get(keys[0] as string);
    throw new Skip(`it has no api_key, and the variable ${keys[0]} is not set`);
  }

  private defaultBase(): string | undefined {
    const { type, baseUrl, bases } = this.upstream.vendor;
    if (baseUrl === undefined && ['azure', 'azure_ai', 'databricks', 'openai-compatible', 'vllm'].includes(type))
      throw new Skip(`it has no api_base, and the variable ${bases[0]} is not set`);
    return baseUrl;
  }

  private normalizedBase(base: Text): Text {
    const { type } = this.upstream.vendor;
    const bare = changed(base, (url) =>
      url.replace(/\/(?:chat\/completions|embeddings|v1\/messages|api\/(?:chat|generate))\/*(?=\?|$)/, ''),
    );
    if (base instanceof Reference && bare !== base && this.file.keepsUnset)
      this.file.notices.add(base.variables.join(', '), 'for the new file, take the route off the end of its URL');
    // LiteLLM appends /models directly to Gemini's base URL.
    if (type === 'gemini') return joined(bare, textOf(bare)?.endsWith('/') ? 'models' : '/models');
    return bare;
  }

  private azureVersion(): Text | undefined {
    const version =
      this.textOrSkip('api_version') ?? this.file.variables.first('AZURE_API_VERSION') ?? DEFAULT_AZURE_VERSION;
    return /^(?:v1|latest|preview)$/.test(textOf(version) ?? '') ? undefined : version;
  }

  private aws(): Mapping {
    const { variables } = this.file;
    // AWS's default credential chain reads the process's variables itself, so only those in the file are passed on.
    const credential = (name: string): Text | undefined =>
      this.textOrSkip(`aws_${name}`) ?? variables.declared(`AWS_${name.toUpperCase()}`);
    const inArn = /^arn:[\w-]+:bedrock:([a-z\d-]+):/.exec(this.upstream.model)?.[1];
    return {
      region:
        this.textOrSkip('aws_region_name') ??
        inArn ??
        variables.first('AWS_REGION_NAME', 'AWS_REGION', 'AWS_DEFAULT_REGION') ??
        'us-west-2',
      access_key_id: credential('access_key_id'),
      secret_access_key: credential('secret_access_key'),
      session_token: credential('session_token'),
      profile: this.textOrSkip('aws_profile_name') ?? variables.first('AWS_PROFILE_NAME'),
      role_arn: this.textOrSkip('aws_role_name') ?? variables.first('AWS_ROLE_NAME'),
      external_id: this.textOrSkip('aws_external_id'),
    };
  }

  private google(): Mapping {
    const { variables, litellm } = this.file;
    const setting = (name: string): Text | undefined =>
      this.textOrSkip(`vertex_${name}`) ??
      this.textOrSkip(`vertex_ai_${name}`) ??
      litellm.text(`vertex_${name}`) ??
      variables.first(`VERTEXAI_${name.toUpperCase()}`, `VERTEX_${name.toUpperCase()}`);
    const given = this.params.take('vertex_credentials');
    if (isMapping(given) && referencesIn(given).length > 0)
      throw new Skip('a part of its vertex_credentials is a variable. Put the whole JSON in one variable');
    const credentials = isMapping(given)
      ? JSON.stringify(given)
      : (setting('credentials') ?? variables.declared('GOOGLE_APPLICATION_CREDENTIALS'));
    const json = textOf(credentials)?.startsWith('{') ? textOf(credentials) : undefined;
    const inKey = json && textOf(objectOf(parseJson(json)).project_id as Value);
    const project = setting('project') ?? inKey ?? variables.first('GOOGLE_CLOUD_PROJECT');
    if (project === undefined) throw new Skip('it has no vertex_project, and the variable VERTEXAI_PROJECT is not set');
    const region = setting('location') ?? 'us-central1';
    return { project, region, [json === undefined ? 'credentials_file' : 'credentials_json']: credentials };
  }

  private headers(): Mapping | undefined {
    const isOpenai = this.upstream.vendor.type === 'openai';
    const organization = isOpenai
      ? (this.textOrSkip('organization') ?? this.file.variables.first('OPENAI_ORGANIZATION'))
      : undefined;
    const given = ['headers', 'extra_headers'].flatMap((key) => {
      const headers = this.params.take(key) ?? {};
      if (!isMapping(headers)) throw new Skip(`its ${key} is not a mapping`);
      return Object.entries(headers).map(([name, value]) => [name.toLowerCase(), value] as const);
    });
    const unset = given.map(([, value]) => value).find((value) => value instanceof Reference && !value.value);
    if (unset instanceof Reference && !this.file.keepsUnset)
      throw new Skip(`the variable ${unset.variables.join(', ')} is not set`);
    const kept = given.filter(([name]) => name !== 'content-type');
    return unlessEmpty({ 'openai-organization': organization, ...Object.fromEntries(kept) });
  }
}

function isOpenaiItself(url: string | undefined, model: string): boolean {
  const isOwnHost = /^https:\/\/(?:[\w-]+\.)*api\.openai\.com\b/.test(url ?? '');
  return isOwnHost || (inferPrefix(model) === 'openai' && !model.startsWith('gpt-oss'));
}
