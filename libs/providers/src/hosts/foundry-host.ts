import type { ProviderConfig } from '@sluice/catalog';
import type { ApiRoute, HttpCall } from '@sluice/dialects';
import { AnthropicHost } from './anthropic-host';
import type { Host } from './host';
import { OpenaiHost } from './openai-host';

/** The portal shows a resource's URL with the path of a project, of an API or of one route. */
const API_PATH = /\/(?:api\/projects\/[^/]+|anthropic|openai|models|providers\/cohere)(?:\/.*)?$/;
const SERVERLESS_PATH = /(?:\/v[12])?(?:\/chat\/completions|\/embeddings|\/rerank)?$/;
const SERVERLESS_HOST = /\.(?:models|inference)\.ai\.azure\.com$/;

/** Microsoft Foundry, which serves Claude through the Messages API and its other models through OpenAI's API. */
export class FoundryHost implements Host {
  readonly origin: string;
  readonly prefix: string;
  /** True for the serverless endpoint of a single model, which has no resource's paths. */
  readonly takesBearerKey: boolean;
  private readonly anthropic: Host;
  private readonly openai: Host;

  constructor(config: ProviderConfig) {
    const url = new URL(config.baseUrl);
    // The versions in the portal's URLs belong to older APIs, and the `v1` API refuses them.
    url.searchParams.delete('api-version');
    const isServerless = (this.takesBearerKey = SERVERLESS_HOST.test(url.hostname));
    this.origin = url.origin;
    this.prefix = url.pathname.replace(/\/+$/, '').replace(isServerless ? SERVERLESS_PATH : API_PATH, '');
    const at = (path: string): string => this.origin + this.prefix + path + url.search;
    this.anthropic = new AnthropicHost(at('/anthropic'));
    this.openai = new OpenaiHost({
      ...config,
      apiVersion: undefined,
      baseUrl: at(isServerless ? '/v1' : '/openai/v1'),
    });
  }

  path(route: ApiRoute, model: string, stream: boolean): string {
    return (route.endsWith('messages') ? this.anthropic : this.openai).path(route, model, stream);
  }

  passthroughPath(call: HttpCall, model: string): string {
    const path = this.openai.passthroughPath(call, model);
    return call.path === '/rerank' ? path.replace('/openai/v1/', '/providers/cohere/v2/') : path;
  }
}
