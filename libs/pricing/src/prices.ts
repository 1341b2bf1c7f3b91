import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { Catalog, type ProviderConfig, type TargetConfig } from '@sluice/catalog';
import {
  atTier,
  billFor,
  billOfLines,
  completeTier,
  statedLine,
  type Bill,
  type Price,
  type TokenRates,
  type Usage,
} from '@sluice/core';
import { currentFacts } from '@sluice/model-facts';
import { factPrice } from './fact-price';
import { listedPrice, statesCost, vendorOf, type ListedPrice } from './price-list';

/** A configured target, and its model with any wildcards filled in. */
export interface PricedTarget {
  readonly config: TargetConfig;
  readonly model: string;
}

export interface VersionedBill extends Bill {
  readonly priceVersion: string | undefined;
}

interface Resolved {
  readonly price: Price | undefined;
  /** The minute for which the price is valid, if the price varies with time. */
  readonly minute: number | undefined;
}

/** Clients choose the models under a wildcard, so only this many prices are remembered. */
const MAX_RESOLVED = 10_000;

const NO_BILL: VersionedBill = { usage: undefined, cost: undefined, priceVersion: undefined };

/** OpenAI's search models charge for a search with every request, and their usage does not show it. */
const SEARCH_MODEL = /-search-(?:preview|api)/;

/**
 * Finds each target's price: the configured one, or else the one in the model facts, or else its vendor's list price.
 * Lookups are slow, and are cached.
 */
@Injectable()
export class Prices {
  private readonly vendors = new WeakMap<ProviderConfig, string | undefined>();
  private readonly resolved = new LRUCache<string, Resolved>({ maxSize: MAX_RESOLVED, sizeCalculation: () => 1 });
  private facts = currentFacts();

  constructor(catalog: Catalog) {
    // Look up the configured targets now, so that no request has to wait for the price list to load.
    catalog.snapshots.subscribe(({ models }) => {
      for (const target of models.flatMap(({ targets }) => targets))
        this.of({ config: target, model: target.model }, Date.now());
    });
  }

  isListed(provider: ProviderConfig): boolean {
    return vendorOf(provider) !== undefined;
  }

  /** Returns the price, or `undefined` if it is unknown. A `serviceTier` with no rate gets the standard rates. */
  of({ config, model }: PricedTarget, time: number, serviceTier?: string): Price | undefined {
    const { provider, price: own, pricedAs } = config;
    const price = own !== undefined && !own.extendsList ? own : this.listed(provider, pricedAs ?? model, time, own);
    return price === undefined || serviceTier === undefined ? price : atTier(price, serviceTier).price;
  }

  /** Prices all that one attempt used. */
  bill(target: PricedTarget, time: number, reported: Usage | undefined): VersionedBill {
    if (reported === undefined) return NO_BILL;
    const { provider, pricedAs } = target.config;
    const price = this.of(target, time);
    const { statedUsd } = reported;
    if (statedUsd !== undefined && (price ? price.trustsStatedCost : statesCost(this.vendor(provider))))
      return { ...billOfLines(reported, [statedLine(statedUsd)]), priceVersion: 'provider' };
    const name = pricedAs ?? target.model;
    const searches = price?.request === 0 && reported.tools === undefined && SEARCH_MODEL.test(name);
    const used = searches ? { ...reported, tools: { web_search: 1 } } : reported;
    const { usage, cost, partialCost, costLines } = billFor(used, price, (other) =>
      undated(other) === undated(name) ? price : this.listed(provider, other, time),
    );
    return { usage, cost, partialCost, costLines, priceVersion: price?.version };
  }

  /** The list price of any model at this provider, with the rates that the config adds to it. */
  listed(provider: ProviderConfig, model: string, time: number, additions?: Price): Price | undefined {
    if (this.facts !== currentFacts()) {
      this.facts = currentFacts();
      this.resolved.clear();
    }
    const vendor = this.vendor(provider);
    const key = `${provider.type} ${vendor} ${additions?.version} ${model}`;
    const minute = Math.floor(time / 60_000);
    const known = this.resolved.get(key);
    if (known !== undefined && (known.minute ?? minute) === minute) return known.price;
    const { price: listed, changes } = this.lookUp(provider.type, vendor, model, time);
    const price = listed && additions ? extended(listed, additions) : listed;
    this.resolved.set(key, { price, minute: changes ? minute : undefined });
    return price;
  }

  private lookUp(type: string, vendor: string | undefined, model: string, time: number): ListedPrice {
    const exact = factPrice(this.facts.price(type, model), vendor);
    if (exact !== undefined) return { price: exact, changes: false };
    const listed = vendor === undefined ? { price: undefined, changes: false } : listedPrice(vendor, model, time);
    return listed.price ? listed : { ...listed, price: factPrice(this.facts.undatedPrice(type, model), vendor) };
  }

  private vendor(provider: ProviderConfig): string | undefined {
    if (!this.vendors.has(provider)) this.vendors.set(provider, vendorOf(provider));
    return this.vendors.get(provider);
  }
}

function extended(listed: Price, { version, media, cacheWriteTtl, tools, tiers = {}, models }: Price): Price {
  const ownTiers = Object.entries(tiers).map(([name, tier]): [string, TokenRates | number] => [
    name,
    typeof tier === 'number' ? tier : completeTier(listed, { ...tier, request: listed.request }),
  ]);
  return {
    ...listed,
    version: `${listed.version}+${version}`,
    media: { ...listed.media, ...media },
    cacheWriteTtl,
    tools: (listed.tools ?? tools) && { ...listed.tools, ...tools },
    tiers: { ...listed.tiers, ...Object.fromEntries(ownTiers) },
    models,
  };
}

/** A response names a model with its date, which the config may leave out. */
function undated(model: string): string {
  return model.replace(/[-@]20\d{6}$/, '');
}
