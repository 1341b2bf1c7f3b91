import { Injectable } from '@nestjs/common';
import { DAY_MS } from '@sluice/core';
import { Retention } from '../retention/retention';
import { Latencies } from '../rollups/latency';
import { LatencyRepository, type LatencyRange } from '../rollups/latency.repository';
import type { UsageTotals } from '../rollups/amounts';
import { HOUR_MS } from '../rollups/row-groups';
import { sourceOf, type UsageFilter } from './usage-filter';

/** The most requests that one report reads where there are no histograms. */
const MAX_ROWS_READ = 1_000_000;

/** A whole minute, hour or day, with its sums. */
interface Step extends Pick<UsageTotals, 'requests' | 'histogram_requests'> {
  readonly from: number;
  readonly to: number;
}

/** Reports the providers' latency, as histograms of the requests that succeeded and were not cache hits. */
@Injectable()
export class Timings {
  constructor(
    private readonly latency: LatencyRepository,
    private readonly retention: Retention,
  ) {}

  /** Returns the latencies of each step. A step whose latencies are only partly known gets `undefined`. */
  async of(filter: Partial<UsageFilter>, steps: readonly Step[]): Promise<(Latencies | undefined)[]> {
    const found = await this.latency.read(filter, this.rangesOf(filter, steps));
    return steps.map(({ requests }, i) => (requests === 0 ? new Latencies() : found[i]));
  }

  /** Chooses the source of each step. The newest steps are the first to draw on `MAX_ROWS_READ`. */
  private rangesOf(filter: Partial<UsageFilter>, steps: readonly Step[]): (LatencyRange | undefined)[] {
    let rowsLeft = MAX_ROWS_READ;
    const hasHistograms = ['usage', 'tag_usage'].includes(sourceOf(filter, []));
    const rangeOf = ({ from, to, requests, histogram_requests }: Step): LatencyRange | undefined => {
      if (requests === 0) return undefined;
      if (to - from < HOUR_MS) return { from, to, span: 0 };
      const span = filter.key_id === undefined ? to - from : HOUR_MS;
      const isKept = from >= this.retention.horizon;
      if (hasHistograms && histogram_requests === requests)
        return isKept || span === DAY_MS ? { from, to, span } : undefined;
      return isKept && (rowsLeft -= requests) >= 0 ? { from, to, span: 0 } : undefined;
    };
    return steps.toReversed().map(rangeOf).reverse();
  }
}
