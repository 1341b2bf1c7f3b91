import { performance } from 'node:perf_hooks';
import { Injectable } from '@nestjs/common';
import type { Principal } from '@sluice/auth';
import type { ProviderConfig } from '@sluice/catalog';
import { GatewayError, invalidRequest, notFound, type RequestHeaders } from '@sluice/core';
import { InternalCalls, isProbeKind, kindOfModel } from '@sluice/inference';
import { Prices } from '@sluice/pricing';
import { Providers, fetchModels } from '@sluice/providers';
import { Router, type Target } from '@sluice/routing';
import { Entries } from './entries';
import type { ProviderTest, ProviderTestView } from './provider.dto';

const LIST_TIMEOUT_MS = 10_000;

/** Tries a provider's URL and credentials, under the same rules as saving them. */
@Injectable()
export class ProviderTests {
  constructor(
    private readonly entries: Entries,
    private readonly providers: Providers,
    private readonly router: Router,
    private readonly prices: Prices,
    private readonly calls: InternalCalls,
  ) {}

  async run(principal: Principal, headers: RequestHeaders, test: ProviderTest): Promise<ProviderTestView> {
    // The copy gets its own connections, and leaves those of a provider that is in use alone.
    const config = { ...(await this.configOf(test)) };
    const model = test.model?.trim();
    const startedAt = performance.now();
    return this.providers.withTemporary(config, async (provider) => {
      if (model === undefined && !provider.listsModels)
        throw invalidRequest('missing_field', `"model" is required, because ${config.type} lists no models.`, 'model');
      const listed = provider.listsModels ? await fetchModels(provider, LIST_TIMEOUT_MS).catch(toError) : null;
      const result = model === undefined ? listed : await this.probe(principal, headers, config, model, test.embeds);
      const failure = result instanceof GatewayError ? result : undefined;
      return {
        ok: failure === undefined,
        error: failure ? provider.scrub(failure.clientMessage) : null,
        models: Array.isArray(listed) ? listed.sort() : null,
        duration_ms: Math.round(performance.now() - startedAt),
      };
    });
  }

  private async probe(
    principal: Principal,
    headers: RequestHeaders,
    config: ProviderConfig,
    model: string,
    embeds: boolean | undefined,
  ): Promise<GatewayError | undefined> {
    const route = this.router.direct(config, model, [], 1);
    const given = embeds === undefined ? undefined : embeds ? 'embeddings' : 'chat';
    const kind = given ?? kindOfModel(route.targets[0] as Target, this.prices);
    if (!isProbeKind(kind))
      throw invalidRequest('invalid_value', `A model for ${kind} cannot be tested here.`, 'model');
    return (await this.calls.probe(headers, principal, model, route, kind)).error;
  }

  private async configOf(test: ProviderTest): Promise<ProviderConfig> {
    const { name, catalog } = await this.entries.preview('provider', test, 'unsaved-provider');
    const config = catalog.providers.find((provider) => provider.name === name);
    if (config === undefined) throw notFound('provider that is served as', name);
    return config;
  }
}

function toError(thrown: unknown): GatewayError {
  return GatewayError.from(thrown);
}
