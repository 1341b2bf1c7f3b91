import { unsupportedByTarget } from '@sluice/core';
import type { ApiRoute } from '@sluice/dialects';
import { OpenaiHost } from './openai-host';

/** Voyage AI, whose models generate no text. */
export class VoyageHost extends OpenaiHost {
  override path(route: ApiRoute, model: string): string {
    if (route !== 'embeddings') throw unsupportedByTarget('text generation, because Voyage only embeds and reranks');
    return super.path(route, model);
  }
}
