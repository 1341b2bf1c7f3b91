import type { ReactNode } from 'react';
import { Chart, seriesColor } from '../charts/chart';
import { METRICS, groupId, namesAmong, nounOf, type Group } from './groups';
import { periodLabel } from './periods';
import type { ReportData } from './read-report';
import type { Report } from './report';

const MAX_BARS = 800;

/** Shows the largest groups over time, with the rest combined as "Others". */
export function UsageChart({ data }: { readonly data: ReportData }): ReactNode {
  const { report, named, overTime, totalsOverTime } = data;
  const { by, step } = report;
  const { label, format, integersOnly, of } = METRICS[report.metric];
  const indexOf = (group: Group): number => named.findIndex((other) => groupId(other, by) === groupId(group, by));
  const hasOthers = totalsOverTime !== undefined || overTime.some((group) => indexOf(group) < 0);
  const series = [...named.map(namesAmong(data.ranked, by)), ...(hasOthers ? ['Others'] : [])].map((text, i) => ({
    name: `s${i}`,
    label: text,
    color: seriesColor(i),
  }));
  const zeros = (): Record<string, number> => Object.fromEntries(series.map(({ name }) => [name, 0]));
  const times = (totalsOverTime ?? overTime).map(({ time = '' }) => time).sort();
  const bars = new Map(stepsOf(report, times).map((time) => [time, zeros()]));
  const add = (group: Group, index: number, amount: number): void => {
    const [bar, name] = [bars.get(group.time ?? ''), `s${index < 0 ? named.length : index}`];
    if (bar) bar[name] = Math.max((bar[name] ?? 0) + amount, 0);
  };
  for (const total of totalsOverTime ?? []) add(total, -1, of(total));
  for (const group of overTime) {
    add(group, indexOf(group), of(group));
    if (totalsOverTime !== undefined) add(group, -1, -of(group));
  }
  const points = [...bars].map(([time, values]) => ({ label: periodLabel(time, report), ...values }));
  const title = `${label} by ${step} and ${nounOf(by)}${!hasOthers && data.ranked.length > named.length ? `, for the top ${named.length}` : ''}${bars.size === MAX_BARS ? `, for the last ${MAX_BARS} ${step}s` : ''}`;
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
function stepsOf({ step, filter }: Report, reported: readonly string[]): string[] {
  const first = Date.parse(filter.from ?? reported[0] ?? '');
  const now = Math.max(Date.now(), Date.parse(reported.at(-1) ?? ''));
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
