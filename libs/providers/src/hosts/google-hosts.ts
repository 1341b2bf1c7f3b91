import type { ProviderConfig } from '@sluice/catalog';
import type { ApiRoute } from '@sluice/dialects';
import { BaseUrl, checkSegment, type Host } from './host';

/** Google's own lists put `models/` before each name. */
function segment(model: string): string {
  return checkSegment(model.replace(/^models\//, ''), /^\w[\w.@-]*$/, 'a model at Google');
}

function verb(route: ApiRoute, stream: boolean): string {
  if (route === 'count-gemini') return 'countTokens';
  return stream ? 'streamGenerateContent' : 'generateContent';
}

/** Gemini on AI Studio. */
export class GeminiHost extends BaseUrl implements Host {
  /** A base URL that ends in `/models` is already the models' full path, as Vertex's express mode and some proxies need. */
  private readonly models = this.prefix.endsWith('/models') ? '' : '/v1beta/models';
  readonly modelsPath = this.at(this.models, 'pageSize=1000');

  path(route: ApiRoute, model: string, stream: boolean): string {
    const method = route === 'embeddings' ? 'batchEmbedContents' : verb(route, stream);
    return this.at(`${this.models}/${segment(model)}:${method}`, stream ? 'alt=sse' : '');
  }
}

/** Gemini and Claude on Vertex AI. */
export class VertexHost extends BaseUrl implements Host {
  private readonly publishers: string;

  constructor({ baseUrl, project, region }: ProviderConfig) {
    super(baseUrl);
    this.publishers = `/projects/${project}/locations/${region}/publishers`;
  }

  path(route: ApiRoute, model: string, stream: boolean): string {
    const claude = `/v1${this.publishers}/anthropic/models`;
    if (route === 'count-messages') return this.at(`${claude}/count-tokens:rawPredict`);
    if (route === 'messages')
      return this.at(`${claude}/${segment(model)}:${stream ? 'streamRawPredict' : 'rawPredict'}`);
    const method =
      route === 'embeddings' ? 'predict' : route === 'embed-content' ? 'embedContent' : verb(route, stream);
    return this.at(`/v1beta1${this.publishers}/google/models/${segment(model)}:${method}`, stream ? 'alt=sse' : '');
  }
}
