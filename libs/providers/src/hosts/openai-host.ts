import type { ProviderConfig } from '@sluice/catalog';
import type { ApiRoute, HttpCall } from '@sluice/dialects';
import { PRESETS } from '../presets';
import { checkSegment, type Host } from './host';

const PATHS: Partial<Record<ApiRoute, string>> = {
  chat: '/chat/completions',
  embeddings: '/embeddings',
  responses: '/responses',
  'count-responses': '/responses/input_tokens',
};

const ROUTE = /\/(?:chat\/completions|responses|agent|embeddings|rerank)$/;

/** OpenAI, Azure OpenAI, and every OpenAI-compatible server. */
export class OpenaiHost implements Host {
  readonly origin: string;
  readonly prefix: string;
  readonly modelsPath: string;
  private readonly query: string;
  private readonly byDeployment: boolean;

  constructor(config: ProviderConfig) {
    const url = new URL(config.baseUrl);
    if (config.apiVersion !== undefined) url.searchParams.set('api-version', config.apiVersion);
    // Azure's dated API has the deployment in the path. Its `v1` API has it in the body, as the model.
    this.byDeployment = config.type === 'azure' && /^\d/.test(url.searchParams.get('api-version') ?? '');
    this.origin = url.origin;
    this.query = url.search;
    this.prefix = this.prefixFor(config.type, url.pathname.replace(/\/+$/, ''));
    this.modelsPath = `${this.prefix}/models${this.query}`;
  }

  path(route: ApiRoute, model: string): string {
    return this.under(`${PATHS[route]}${this.query}`, route.endsWith('responses') ? undefined : model);
  }

  passthroughPath({ path, query, isPerModel }: HttpCall, model: string): string {
    const own = query ? `${this.query ? '&' : '?'}${query}` : '';
    return this.under(path + this.query + own, isPerModel ? model : undefined);
  }

  private under(rest: string, model: string | undefined): string {
    if (!this.byDeployment || model === undefined) return this.prefix + rest;
    const deployment = checkSegment(model, /^\w[\w .:@+-]*$/, 'an Azure deployment');
    return `${this.prefix}/deployments/${encodeURIComponent(deployment)}${rest}`;
  }

  private prefixFor(type: string, path: string): string {
    const given = PRESETS.get(type)?.showsRouteInUrl ? path.replace(ROUTE, '') : path;
    // A workspace's URL may name one serving endpoint, but requests name the endpoint as their model.
    if (type === 'databricks')
      return given.replace(/^$|\/serving-endpoints\/[^/]+\/invocations$/, '/serving-endpoints');
    if (type === 'azure') {
      const resource = given.replace(/\/openai(?:\/v1|\/deployments(?:\/[^/]+)?)?$/, '');
      return `${resource}/openai${this.byDeployment ? '' : '/v1'}`;
    }
    // Several vendors' own SDKs take the bare origin. OpenAI's does not, and its URL is used as it is.
    const usual = type === 'openai' ? undefined : PRESETS.get(type)?.baseUrl;
    return given === '' && usual !== undefined ? usual.replace(/^\w+:\/\/[^/]+/, '') : given;
  }
}
