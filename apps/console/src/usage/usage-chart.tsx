import type { ReactNode } from 'react';
import { Chart, seriesColor } from '../charts/chart';
import { stepLabel } from '../format/times';
import { METRICS, groupId, groupName, type Group } from './groups';
import type { Report } from './report';

/** The number of groups that get their own series. The rest are combined as "Others". */
const MAX_SERIES = 5;
const MAX_BARS = 800;

interface Props {
  readonly report: Report;
  readonly ranked: readonly Group[];
  /** The usage by step and group, oldest first. */
  readonly overTime: readonly Group[];
}

export function UsageChart({ report, ranked, overTime }: Props): ReactNode {
  const { by, step } = report;
  const { label, format, integersOnly, of } = METRICS[report.metric];
  const named = ranked.slice(0, MAX_SERIES);
  const series = [...named.map((group) => groupName(group, by)), ...(ranked.length > MAX_SERIES ? ['Others'] : [])].map(
    (text, i) => ({
      name: `s${i}`,
      label: text,
      color: seriesColor(i),
    }),
  );
  const zeros = (): Record<string, number> => Object.fromEntries(series.map(({ name }) => [name, 0]));
  const bars = new Map(stepsOf(report, overTime).map((time) => [time, zeros()]));
  for (const group of overTime) {
    const index = named.findIndex((other) => groupId(other, by) === groupId(group, by));
    const [bar, name] = [bars.get(group.time ?? ''), `s${index < 0 ? MAX_SERIES : index}`];
    if (bar) bar[name] = (bar[name] ?? 0) + of(group);
  }
  const points = [...bars].map(([time, values]) => ({ label: stepLabel(time, step), ...values }));
  const title = `${label} by ${step} and ${by}${bars.size === MAX_BARS ? `, for the last ${MAX_BARS} ${step}s` : ''}`;
  return (
    <Chart
      title={title}
      kind="bars"
      height={240}
      format={format}
      integersOnly={integersOnly}
      series={series}
      points={points}
    />
  );
}

/**
 * Returns the start of every step in the report. The API omits steps with no requests, but the chart must show them.
 */
function stepsOf({ step, filter }: Report, overTime: readonly Group[]): string[] {
  const first = Date.parse(filter.from ?? overTime[0]?.time ?? '');
  const now = Math.max(Date.now(), Date.parse(overTime.at(-1)?.time ?? ''));
  const at = new Date(Math.min(filter.to === undefined ? Infinity : Date.parse(filter.to) - 1, now));
  const times: string[] = [];
  while (at.getTime() >= first && times.length < MAX_BARS) {
    at.setUTCMinutes(0, 0, 0);
    if (step !== 'hour') at.setUTCHours(0);
    if (step === 'month') at.setUTCDate(1);
    times.unshift(at.toISOString());
    at.setTime(at.getTime() - 1);
  }
  return times;
}
