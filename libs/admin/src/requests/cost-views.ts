import { Injectable } from '@nestjs/common';
import { ConfigStore } from '@sluice/config';
import { ModelPattern, type Price } from '@sluice/core';
import { Prices } from '@sluice/usage';
import { costLines } from './cost-lines';
import type { Charge, CostView } from './cost.dto';
import type { AttemptView, RequestView } from './request.dto';

/** The ledger does not say which the provider used. */
const SERVICE_TIERS = [undefined, 'priority', 'flex'];

/** Explains a cost when it is asked for, from the version of the price that its row names. */
@Injectable()
export class CostViews {
  constructor(
    private readonly config: ConfigStore,
    private readonly prices: Prices,
  ) {}

  of(request: RequestView): CostView {
    const charges = request.attempts.flatMap((attempt, i): Charge[] => {
      const billed = request.attempts.length === 1 ? request : attempt;
      if (billed.input_tokens == null) return [];
      const { cost_usd = null, price_version = null, usage_estimated = false } = billed;
      const ways = this.pricesOf(attempt, Date.parse(request.time))
        .filter(({ version }) => version === price_version)
        .flatMap((price) =>
          cost_usd === null ? [] : [costLines({ ...billed, units: request.units }, price, cost_usd)],
        );
      const lines = ways.find((way) => way.every(({ item }) => item !== 'other')) ?? ways[0] ?? null;
      const { provider, model } = attempt;
      return [{ attempt: i + 1, provider, model, cost_usd, price_version, usage_estimated, lines }];
    });
    return { cost_usd: request.cost_usd, charges };
  }

  private pricesOf({ provider, model }: AttemptView, time: number): Price[] {
    return this.config.current.models
      .flatMap(({ targets }) => targets)
      .filter((target) => target.provider.name === provider && new ModelPattern(target.model).match(model))
      .flatMap((config) => SERVICE_TIERS.flatMap((tier) => this.prices.of({ config, model }, time, tier) ?? []));
  }
}
