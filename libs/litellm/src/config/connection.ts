import { hash } from 'node:crypto';
import type { LitellmFile } from './read-file';
import type { Section } from './section';
import { Skip } from './skip';
import type { Upstream } from './upstream';
import {
  Reference,
  changed,
  isMapping,
  joined,
  rendered,
  textOf,
  unlessEmpty,
  type Mapping,
  type Text,
} from './values';
import { inferPrefix } from './vendors';

/** A provider of ours. Deployments that reach one in the same way share it. */
export interface Connection {
  readonly name: string;
  readonly fields: Mapping;
}

const DEFAULT_AZURE_VERSION = '2025-02-01-preview';

export function readConnection(upstream: Upstream, params: Section, where: string, file: LitellmFile): Connection {
  const reader = new ConnectionReader(upstream, params, where, file);
  const fields = reader.read();
  // Stored files are pinned to a provider's name, so it must not depend on the order of the file.
  const digest = hash('sha256', JSON.stringify(rendered(fields, ({ spelling }) => spelling))).slice(0, 6);
  const stem = upstream.prefix.replace(/_(?:ai|chat|ai_beta)$/, '');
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
      this.needed('api_base') ??
      this.needed('base_url') ??
      (vendor.type === 'bedrock' ? this.needed('aws_bedrock_runtime_endpoint') : undefined) ??
      this.file.variables.first(...vendor.bases);
    // `openai/` with a URL is how any compatible server is named, and few of those speak Responses.
    const isImitation =
      vendor.type === 'openai' && base !== undefined && !onlyResponses && !isOpenais(textOf(base), model);
    // Under a wildcard some names may be OpenAI's all the same, and have its prices.
    const type = isImitation && !model.includes('*') ? 'openai-compatible' : vendor.type;
    const onlyChat =
      (this.params.flag('use_chat_completions_api') || isImitation) && (type === 'openai' || type === 'azure');
    const own = type === 'bedrock' ? this.aws() : type === 'vertex' ? this.google() : {};
    const signsOtherwise = (own.access_key_id ?? own.profile ?? own.role_arn) !== undefined;
    return {
      type,
      base_url: base === undefined ? this.defaultBase() : this.tidied(base),
      api_key: signsOtherwise ? undefined : this.key(base === undefined && vendor.needsKey),
      api: onlyResponses ? 'responses' : onlyChat ? 'chat' : undefined,
      api_version: type === 'azure' ? this.azureVersion() : undefined,
      ...own,
      headers: this.headers(),
    };
  }

  /** Falling back from one of these would send the key, or the prompt, to the wrong place. */
  private needed(key: string): Text | undefined {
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
    if (baseUrl === undefined && ['azure', 'openai-compatible', 'vllm'].includes(type))
      throw new Skip(`it has no api_base, and the variable ${bases[0]} is not set`);
    return baseUrl;
  }

  private tidied(base: Text): Text {
    const { type } = this.upstream.vendor;
    const bare = changed(base, (url) =>
      url.replace(/\/(?:chat\/completions|embeddings|v1\/messages|api\/(?:chat|generate))\/*(?=\?|$)/, ''),
    );
    if (base instanceof Reference && bare !== base && this.file.keepsUnset)
      this.file.notices.add(base.variables.join(', '), 'for the new file, take the route off the end of its URL');
    // LiteLLM puts /models straight after it.
    if (type === 'gemini') return joined(bare, textOf(bare)?.endsWith('/') ? 'models' : '/models');
    return bare;
  }

  private azureVersion(): Text | undefined {
    const version =
      this.needed('api_version') ?? this.file.variables.first('AZURE_API_VERSION') ?? DEFAULT_AZURE_VERSION;
    return /^(?:v1|latest|preview)$/.test(textOf(version) ?? '') ? undefined : version;
  }

  private aws(): Mapping {
    const { variables } = this.file;
    // AWS's own chain reads the process's variables.
    const credential = (name: string): Text | undefined =>
      this.needed(`aws_${name}`) ?? variables.declared(`AWS_${name.toUpperCase()}`);
    const inArn = /^arn:[\w-]+:bedrock:([a-z\d-]+):/.exec(this.upstream.model)?.[1];
    return {
      region:
        this.needed('aws_region_name') ??
        inArn ??
        variables.first('AWS_REGION_NAME', 'AWS_REGION', 'AWS_DEFAULT_REGION') ??
        'us-west-2',
      access_key_id: credential('access_key_id'),
      secret_access_key: credential('secret_access_key'),
      session_token: credential('session_token'),
      profile: this.needed('aws_profile_name') ?? variables.first('AWS_PROFILE_NAME'),
      role_arn: this.needed('aws_role_name') ?? variables.first('AWS_ROLE_NAME'),
      external_id: this.needed('aws_external_id'),
    };
  }

  private google(): Mapping {
    const { variables, litellm } = this.file;
    const setting = (name: string): Text | undefined =>
      this.needed(`vertex_${name}`) ??
      this.needed(`vertex_ai_${name}`) ??
      litellm.text(`vertex_${name}`) ??
      variables.first(`VERTEXAI_${name.toUpperCase()}`, `VERTEX_${name.toUpperCase()}`);
    const inline = 'its vertex_credentials are JSON and not a path. Mount them as a file';
    if (isMapping(this.params.peek('vertex_credentials'))) throw new Skip(inline);
    const credentials = setting('credentials') ?? variables.declared('GOOGLE_APPLICATION_CREDENTIALS');
    if (textOf(credentials)?.startsWith('{')) throw new Skip(inline);
    const project = setting('project') ?? variables.first('GOOGLE_CLOUD_PROJECT');
    if (project === undefined) throw new Skip('it has no vertex_project, and the variable VERTEXAI_PROJECT is not set');
    return { project, region: setting('location') ?? 'us-central1', credentials_file: credentials };
  }

  private headers(): Mapping | undefined {
    const isOpenai = this.upstream.vendor.type === 'openai';
    const organization = isOpenai
      ? (this.needed('organization') ?? this.file.variables.first('OPENAI_ORGANIZATION'))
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

function isOpenais(url: string | undefined, model: string): boolean {
  const isOwnHost = /^https:\/\/(?:[\w-]+\.)*api\.openai\.com\b/.test(url ?? '');
  return isOwnHost || (inferPrefix(model) === 'openai' && !model.startsWith('gpt-oss'));
}
