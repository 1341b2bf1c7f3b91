import type { ApiRoute } from '@sluice/dialects';
import { BaseUrl, checkSegment, type Host } from './host';

export class BedrockHost extends BaseUrl implements Host {
  path(route: ApiRoute, model: string, stream: boolean): string {
    // An ARN has slashes, which are escaped with the rest.
    const id = checkSegment(model, /^\w[\w.:/-]*$/, 'a model at Bedrock');
    if (route === 'count-converse') {
      // Bedrock's token counter accepts model ids, and not cross-region inference profiles.
      return this.at(
        `/model/${encodeURIComponent(id.replace(/^(?:us|us-gov|eu|apac|jp|au|global)\./, ''))}/count-tokens`,
      );
    }
    const action = route === 'embeddings' ? 'invoke' : stream ? 'converse-stream' : 'converse';
    return this.at(`/model/${encodeURIComponent(id)}/${action}`);
  }
}
