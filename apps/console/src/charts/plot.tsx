import { BarChart, LineChart } from '@mantine/charts';
import { Group, Paper } from '@mantine/core';
import type { ReactNode } from 'react';
import type { PlotProps } from './plot-props';

const TICK = { fontSize: 11, fill: 'var(--dim)' };

export function Plot({
  kind,
  height,
  points,
  series,
  format,
  integersOnly,
  label,
}: PlotProps & { readonly label: string }): ReactNode {
  const tip = (point: PlotProps['points'][number] | undefined): ReactNode =>
    point && (
      <Paper withBorder shadow="sm" px={10} py={6} className="small">
        <p className="strong">{point.label}</p>
        {series.map(({ name, label: text, color }) => (
          <Group key={name} justify="space-between" wrap="nowrap">
            <span className="status dim" style={{ '--tone': color } as object}>
              <span className="clip">{text}</span>
            </span>
            {typeof point[name] === 'number' ? format(point[name]) : 'none'}
          </Group>
        ))}
      </Paper>
    );
  const shared = {
    h: height,
    data: points,
    dataKey: 'label',
    series,
    tickLine: 'none' as const,
    strokeDasharray: '0',
    gridColor: 'var(--line)',
    xAxisProps: {
      tick: TICK,
      minTickGap: 36,
      height: 22,
      tickMargin: 6,
      interval: 'equidistantPreserveStart' as const,
    },
    yAxisProps: {
      tick: TICK,
      width: 54,
      tickCount: 4,
      niceTicks: 'snap125' as const,
      tickFormatter: format,
      allowDecimals: !integersOnly,
    },
    tooltipProps: {
      content: ({ payload }: { payload?: readonly { payload?: unknown }[] }) =>
        tip(payload?.[0]?.payload as Parameters<typeof tip>[0]),
    },
  };
  const chart = { 'aria-label': label, margin: { top: 6, right: 4 } };
  if (kind === 'bars')
    return <BarChart {...shared} type="stacked" maxBarWidth={36} barChartProps={{ ...chart, barCategoryGap: '14%' }} />;
  return (
    <LineChart
      {...shared}
      curveType="linear"
      strokeWidth={1.5}
      connectNulls={false}
      // Dots are drawn because a point with no neighbour has no line, and would be invisible.
      dotProps={{ r: 0.75, strokeWidth: 1 }}
      activeDotProps={{ r: 3 }}
      lineChartProps={chart}
    />
  );
}
