import type { ReactNode } from 'react';
import type { Schemas } from '../api/client';
import { Chart, seriesColor } from '../charts/chart';
import type { PlotProps } from '../charts/plot-props';
import { compact, duration, usd } from '../format/numbers';
import { stepLabel, type Step } from '../format/times';

type Point = Schemas['SeriesPoint'];

export function TrafficCharts({ points, step }: { readonly points: readonly Point[]; readonly step: Step }): ReactNode {
  const shared = {
    height: 148,
    points: points.map((point) => ({ ...point, label: labelOf(point, step, points.length) })),
  };
  const one = (name: keyof Point, label: string, color: string): PlotProps['series'] => [{ name, label, color }];
  const spread = (of: 'latency' | 'first_token'): PlotProps['series'] => [
    ...one(`${of}_p50_ms`, 'Median', seriesColor(0)),
    ...one(`${of}_p95_ms`, 'p95', seriesColor(2)),
  ];
  return (
    <div className="grid trio">
      <Chart
        title="Requests"
        kind="bars"
        integersOnly
        format={compact}
        series={one('requests', 'Requests', seriesColor(0))}
        {...shared}
      />
      <Chart title="Latency" kind="lines" format={duration} series={spread('latency')} {...shared} />
      <Chart title="Spend" kind="bars" format={usd} series={one('cost_usd', 'Spend', seriesColor(0))} {...shared} />
      <Chart
        title="Failures"
        kind="lines"
        integersOnly
        format={compact}
        series={[
          ...one('errors', 'Errors', 'var(--series-bad)'),
          ...one('refusals', 'Refusals', seriesColor(2)),
          ...one('failed_attempts', 'Failed attempts', seriesColor(3)),
        ]}
        {...shared}
      />
      <Chart title="First token" kind="lines" format={duration} series={spread('first_token')} {...shared} />
      <Chart
        title="Cache savings"
        kind="bars"
        format={usd}
        series={one('saved_usd', 'Saved', seriesColor(1))}
        {...shared}
      />
    </div>
  );
}

/** Returns a point's label. The date is left out when the hourly steps cover a single day. */
function labelOf({ time }: Point, step: Step, steps: number): string {
  return stepLabel(time, step === 'hour' && steps <= 24 ? 'minute' : step);
}
