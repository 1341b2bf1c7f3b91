import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { Catalog, type CatalogSnapshot, type ModelConfig, type TargetConfig } from '@sluice/catalog';
import {
  ModelPattern,
  atTier,
  billOfLines,
  itemise,
  scalePrice,
  totalInput,
  totalTokens,
  unpricedLine,
  type CostEntry,
  type NanoUsd,
  type Price,
  type Usage,
} from '@sluice/core';
import { Prices, type PricedTarget, type VersionedBill } from './prices';
import { needsDetail, withCostLines } from './recorded-usage';

/** One billed attempt, as the ledger recorded it. */
export interface RecordedAttempt {
  readonly time: number;
  /** The model as the client named it. */
  readonly requestedModel: string;
  readonly provider: string;
  readonly model: string;
  readonly usage: Usage;
  /** False if `usage` may lack details that a price depends on, as it does for a job and for an earlier release's row. */
  readonly isDetailed: boolean;
  /** False for the releases that did not record service tiers. */
  readonly isTierKnown: boolean;
  readonly job: 'batch' | 'response' | undefined;
  readonly cost: NanoUsd | undefined;
  readonly costLines: readonly CostEntry[] | undefined;
}

/** Why an attempt cannot be priced again exactly. */
export type Unrepriceable = 'no_target' | 'ambiguous_target' | 'no_price' | 'usage_incomplete';

const MAX_CACHED = 10_000;

/** Prices recorded attempts with the current config and price list, and never guesses. */
@Injectable()
export class CurrentBills {
  private readonly targets = new LRUCache<string, TargetConfig[]>({ maxSize: MAX_CACHED, sizeCalculation: () => 1 });
  private snapshot: CatalogSnapshot | undefined = undefined;

  constructor(
    private readonly catalog: Catalog,
    private readonly prices: Prices,
  ) {}

  of(attempt: RecordedAttempt): VersionedBill | Unrepriceable {
    const [first, ...others] = this.targetsOf(attempt).map((config) =>
      this.at({ config, model: attempt.model }, attempt),
    );
    if (first === undefined) return 'no_target';
    return others.every((other) => outcomeOf(other) === outcomeOf(first)) ? first : 'ambiguous_target';
  }

  private at(target: PricedTarget, attempt: RecordedAttempt): VersionedBill | Unrepriceable {
    const { time, isDetailed, costLines, job } = attempt;
    const price = this.prices.of(target, time);
    if (price === undefined) return 'no_price';
    const usage = isDetailed || costLines === undefined ? attempt.usage : withCostLines(attempt.usage, costLines);
    if (usage === undefined) return 'usage_incomplete';
    // Estimated tokens are not recorded while a price is by the unit.
    const lacksTokens =
      usage.units !== undefined &&
      totalTokens(usage) === 0 &&
      !price.tokenless &&
      price.units?.[usage.units.name] === undefined;
    const bill = job === 'batch' ? batchBill(usage, price) : this.prices.bill(target, time, usage);
    if (bill === undefined || lacksTokens) return 'usage_incomplete';
    if (bill.cost === undefined && attempt.cost !== undefined) return 'no_price';
    if (isDetailed || (bill.cost !== undefined && bill.cost === attempt.cost)) return bill;
    const needsTier =
      !attempt.isTierKnown && job !== 'batch' && Object.keys(price.tiers ?? {}).some((name) => name !== 'batch');
    return needsTier || needsDetail(usage, price, costLines !== undefined) ? 'usage_incomplete' : bill;
  }

  /** Returns the matching targets of the requested model, or else of its fallbacks, or else of any model. */
  private targetsOf({ requestedModel, provider, model }: RecordedAttempt): TargetConfig[] {
    if (this.snapshot !== this.catalog.current) this.targets.clear();
    const { models } = (this.snapshot = this.catalog.current);
    const key = JSON.stringify([requestedModel, provider, model]);
    const known = this.targets.get(key);
    if (known !== undefined) return known;
    const requested = findModel(models, requestedModel);
    const fallbacks =
      requested && [requested.fallbacks, requested.contextOverflowFallbacks, requested.contentFilterFallbacks].flat();
    const circles = [
      requested ? [requested] : [],
      fallbacks?.flatMap((name) => findModel(models, name) ?? []) ?? [],
      models,
    ];
    const isMatch = (target: TargetConfig): boolean =>
      target.provider.name === provider && new ModelPattern(target.model).match(model) !== undefined;
    const matches = circles.map((circle) => circle.flatMap(({ targets }) => targets).filter(isMatch));
    const found = matches.find(({ length }) => length > 0) ?? [];
    this.targets.set(key, found);
    return found;
  }
}

function findModel(models: readonly ModelConfig[], name: string): ModelConfig | undefined {
  const exact = models.find((model) => model.name === name || model.aliases.includes(name));
  if (exact !== undefined) return exact;
  const patterns = models.map((model) => ({ model, pattern: new ModelPattern(model.name) }));
  return patterns
    .filter(({ pattern }) => pattern.match(name))
    .sort((a, b) => b.pattern.specificity - a.pattern.specificity)[0]?.model;
}

/** Only a batch's total usage is recorded, so it has no exact bill where each request's size or number matters. */
function batchBill(usage: Usage, standard: Price): VersionedBill | undefined {
  const price = standard.tiers?.batch
    ? atTier(standard, 'batch').price
    : scalePrice(standard, standard.batchFactor ?? 1);
  const dependsOnEach = price.request > 0 || price.minimumUnits !== undefined;
  if (dependsOnEach || price.longContext.some(({ above }) => totalInput(usage) > above)) return undefined;
  const lines = itemise({ ...usage, serviceTier: undefined }, price);
  const lacksRate = lines.length > 0 && price.unknown?.includes('batch');
  return {
    ...billOfLines(usage, lacksRate ? [...lines, unpricedLine('tier:batch')] : lines),
    priceVersion: standard.version,
  };
}

function outcomeOf(bill: VersionedBill | Unrepriceable): string {
  return typeof bill === 'string' ? bill : `${bill.cost} ${bill.partialCost}`;
}
