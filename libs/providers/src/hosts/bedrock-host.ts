import type { ApiRoute } from '@sluice/dialects';
import { BaseUrl, checkSegment, type Host } from './host';

export class BedrockHost extends BaseUrl implements Host {
  path(route: ApiRoute, model: string, stream: boolean): string {
    // An ARN has slashes, which are escaped with the rest.
    const id = checkSegment(model, /^\w[\w.:/-]*$/, 'a model at Bedrock');
    if (route === 'count-converse' || route === 'count-messages') {
      // Bedrock's token counter accepts model ids, and not cross-region inference profiles.
      return this.at(
        `/model/${encodeURIComponent(id.replace(/^(?:us|us-gov|eu|apac|jp|au|global)\./, ''))}/count-tokens`,
      );
    }
    const [whole, streamed] =
      route === 'converse' ? ['converse', 'converse-stream'] : ['invoke', 'invoke-with-response-stream'];
    const action = stream ? streamed : whole;
    return this.at(`/model/${encodeURIComponent(id)}/${action}`);
  }
}
