import { Injectable } from '@nestjs/common';
import { Catalog } from '@sluice/catalog';
import { ModelPattern, type Price } from '@sluice/core';
import { Prices } from '@sluice/pricing';
import { costLines } from './cost-lines';
import type { Charge, CostLine, CostView } from './cost.dto';
import type { AttemptView, RequestView } from './request.dto';

/** The tiers to try for rows from earlier releases, which did not store the cost lines of an attempt at a tier. */
const SERVICE_TIERS = [undefined, 'priority', 'flex'];

/**
 * Builds a request's cost breakdown on demand, from the cost lines in its ledger row or from the price version that the
 * row names.
 */
@Injectable()
export class CostViews {
  constructor(
    private readonly catalog: Catalog,
    private readonly prices: Prices,
  ) {}

  of(request: RequestView): CostView {
    const charges = request.attempts.flatMap((attempt, i): Charge[] => {
      const billed = request.attempts.length === 1 ? request : attempt;
      if (billed.input_tokens == null) return [];
      const { price_version = null, usage_estimated = false } = billed;
      const cost_usd = attempt.partial_cost_usd === undefined ? (billed.cost_usd ?? null) : null;
      const { provider, model, partial_cost_usd = null } = attempt;
      const lines = attempt.cost_lines ?? this.linesOf(request, attempt, billed);
      return [{ attempt: i + 1, provider, model, cost_usd, partial_cost_usd, price_version, usage_estimated, lines }];
    });
    return { cost_usd: request.cost_usd, unpriced: request.unpriced, charges };
  }

  private linesOf(request: RequestView, attempt: AttemptView, billed: AttemptView | RequestView): CostLine[] | null {
    const { cost_usd, price_version } = billed;
    if (cost_usd == null) return null;
    if (request.endpoint === 'mcp')
      return cost_usd === 0 ? [] : [{ item: 'tool_call', quantity: 1, usd_per_million: cost_usd * 1e6, cost_usd }];
    const candidates = this.pricesOf(attempt, Date.parse(request.time))
      .filter(({ version }) => version === price_version)
      .map((price) => costLines({ ...billed, units: request.units }, price, cost_usd));
    return candidates.find((lines) => lines.every(({ item }) => item !== 'other')) ?? candidates[0] ?? null;
  }

  private pricesOf({ provider, model }: AttemptView, time: number): Price[] {
    return this.catalog.current.models
      .flatMap(({ targets }) => targets)
      .filter((target) => target.provider.name === provider && new ModelPattern(target.model).match(model))
      .flatMap((config) => SERVICE_TIERS.flatMap((tier) => this.prices.of({ config, model }, time, tier) ?? []));
  }
}
