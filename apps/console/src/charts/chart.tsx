import { Group, Skeleton } from '@mantine/core';
import { Suspense, type ReactNode } from 'react';
import { onDemand } from '../components/on-demand';
import { Panel } from '../components/panel';
import type { PlotProps } from './plot-props';

/** The plot is loaded lazily, because the chart library is a third of the console and most pages do not need it. */
const Plot = onDemand(async () => (await import('./plot')).Plot);

export function Chart({ title, ...plot }: PlotProps & { readonly title: string }): ReactNode {
  const legend = plot.series.length > 1 && (
    <Group gap="2px 12px" className="dim small">
      {plot.series.map(({ name, label, color }) => (
        <span key={name} className="status" style={{ '--tone': color } as object}>
          <span className="clip">{label}</span>
        </span>
      ))}
    </Group>
  );
  return (
    <Panel title={title} aside={legend}>
      <Suspense fallback={<Skeleton h={plot.height} role="status" aria-label="Loading" />}>
        <Plot {...plot} label={title} />
      </Suspense>
    </Panel>
  );
}

export function seriesColor(index: number): string {
  return `var(--series-${index + 1})`;
}
