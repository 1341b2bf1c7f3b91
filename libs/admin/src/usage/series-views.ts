import { Injectable } from '@nestjs/common';
import { TeamNames } from '@sluice/accounts';
import type { Principal } from '@sluice/auth';
import { DAY_MS, invalidRequest, isoTime } from '@sluice/core';
import { Failures, Reports, Timings, type ReportTotals } from '@sluice/ledger';
import { ledgerFilter } from './ledger-filter';
import { percentiles } from './percentiles';
import { countsFailures, failingProviders, failureTotals } from './series-failures';
import type { SeriesQuery, SeriesView } from './series.dto';
import { toTotals } from './usage-views';

const STEP_MS = { minute: 60_000, hour: 3_600_000, day: DAY_MS } as const;
const MAX_STEPS = 200;

@Injectable()
export class SeriesViews {
  constructor(
    private readonly reports: Reports,
    private readonly timings: Timings,
    private readonly failures: Failures,
    private readonly teams: TeamNames,
  ) {}

  async of(principal: Principal, query: SeriesQuery): Promise<SeriesView> {
    const asked = await ledgerFilter(principal, query, this.teams);
    const step = STEP_MS[query.step];
    const from = Math.floor((asked.from ?? 0) / step) * step;
    const steps = Math.max(Math.ceil(((asked.to ?? Date.now() + 1) - from) / step), 1);
    if (steps > MAX_STEPS) {
      const message = `That is ${steps} steps, and the limit is ${MAX_STEPS}. Take a longer step, or a shorter time.`;
      throw invalidRequest('report_too_large', message, 'step');
    }
    const filter = { ...asked, from, to: from + steps * step };
    const { totals, groups, completeUntil } = await this.reports.usage(filter, {
      groups: [query.step],
      after: undefined,
      limit: steps,
      withAdjustments: true,
    });
    const found = new Map(groups.map(({ values: [start], sums }) => [start, sums]));
    const none = Object.fromEntries(Object.keys(totals).map((name) => [name, 0])) as ReportTotals;
    const spans = Array.from({ length: steps }, (_, i) => from + i * step).map((start) => ({
      from: start,
      to: start + step,
      ...(found.get(start) ?? none),
    }));
    const latencies = await this.timings.of(filter, spans);
    const points = spans.map((span, i) => ({ span, requests: span.requests, latencies: latencies[i] }));
    const failures = countsFailures(filter) ? await this.failures.byStep(filter, step) : undefined;
    return {
      ...toTotals(totals),
      ...percentiles(points),
      ...failureTotals(failures),
      failing_providers: failingProviders(failures),
      complete_until: isoTime(completeUntil),
      data: points.map((point) => ({
        time: new Date(point.span.from).toISOString(),
        ...toTotals(point.span),
        ...percentiles([point]),
        ...failureTotals(failures?.filter(({ start }) => start === point.span.from)),
      })),
    };
  }
}
