import { Injectable } from '@nestjs/common';
import type { Principal } from '@sluice/auth';
import { Catalog } from '@sluice/catalog';
import type { JsonObject } from '@sluice/dialects';
import { capabilitiesOf, mayUse } from '@sluice/inference';
import { Prices } from '@sluice/pricing';
import { destinationOf } from '@sluice/providers';
import { Router } from '@sluice/routing';
import { DeploymentIndex, type IndexedDeployment } from '../deployments/deployment-index';

/** The deployments under one name that a client can use. */
export interface NamedGroup {
  readonly name: string;
  readonly isAlias: boolean;
  readonly listings: readonly IndexedDeployment[];
}

const SUPPORTS = ['parallel_function_calling', 'vision', 'web_search', 'url_context', 'reasoning', 'function_calling'];

/** Describes models in the shapes of `/model/info` and `/model_group/info`. */
@Injectable()
export class ModelInfo {
  constructor(
    private readonly catalog: Catalog,
    private readonly deployments: DeploymentIndex,
    private readonly router: Router,
    private readonly prices: Prices,
  ) {}

  /** Returns the model groups that are listed and that the principal may use. */
  groups(principal: Principal): NamedGroup[] {
    return this.catalog.current.models.flatMap((model) =>
      [model.name, ...model.aliases]
        .filter((name) => !model.unlisted.includes(name) && mayUse(principal, name, this.router.find(name)))
        .map((name) => ({ name, isAlias: name !== model.name, listings: this.deployments.of(model.name) })),
    );
  }

  deployment(name: string, listing: IndexedDeployment): object {
    return { model_name: name, litellm_params: this.params(listing), model_info: this.info(listing) };
  }

  /** Returns a deployment's `litellm_params`, which never include a credential or a header. */
  params({ params, target, apiBase }: IndexedDeployment): object {
    return { ...params, api_base: apiBase, api_version: target.provider.apiVersion };
  }

  group({ name, listings }: NamedGroup): object {
    const infos = listings.map((listing) => this.info(listing));
    const numbers = (all: readonly JsonObject[], key: string): number[] =>
      all.map((item) => item[key]).filter((value) => typeof value === 'number');
    const largest = (key: string): number | null => numbers(infos, key).sort((a, b) => b - a)[0] ?? null;
    const sum = (key: string): number | null => {
      const shares = numbers(
        listings.map(({ params }) => params),
        key,
      );
      return shares.length === 0 ? null : shares.reduce((a, b) => a + b);
    };
    return {
      model_group: name,
      providers: [...new Set(listings.map(({ info }) => info.litellm_provider))],
      max_input_tokens: largest('max_input_tokens'),
      max_output_tokens: largest('max_output_tokens'),
      input_cost_per_token: largest('input_cost_per_token'),
      output_cost_per_token: largest('output_cost_per_token'),
      mode: listings[0]?.info.mode,
      tpm: sum('tpm'),
      rpm: sum('rpm'),
      ...Object.fromEntries(
        SUPPORTS.map((what) => [`supports_${what}`, infos.some((info) => info[`supports_${what}`] === true)]),
      ),
    };
  }

  private info({ id, info, target, model, isStored }: IndexedDeployment): JsonObject {
    const price = this.prices.of({ config: target, model: target.model }, Date.now());
    const each = (rate: number | undefined): number | null =>
      rate === undefined || price?.tokenless ? null : rate / 1e12;
    const { rules } = destinationOf({ id, config: target, model: target.model });
    const { contextWindow = null, maxOutputTokens = null, features } = capabilitiesOf([rules]);
    return {
      max_tokens: maxOutputTokens,
      max_input_tokens: contextWindow,
      max_output_tokens: maxOutputTokens,
      supports_vision: features?.inputModalities.includes('image'),
      supports_pdf_input: features?.inputModalities.includes('pdf'),
      supports_function_calling: features?.functionTools,
      supports_response_schema: features?.structuredOutput,
      supports_reasoning: features?.reasoning,
      supports_web_search: features?.webSearch,
      access_groups: model.groups.length === 0 ? undefined : model.groups,
      ...info,
      id,
      db_model: isStored,
      key: target.pricedAs ?? target.model,
      input_cost_per_token: each(price?.input),
      output_cost_per_token: each(price?.output),
      cache_read_input_token_cost: each(price?.cacheRead),
      cache_creation_input_token_cost: each(price?.cacheWrite),
    };
  }
}
