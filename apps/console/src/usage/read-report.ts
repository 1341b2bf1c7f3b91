import { api, dataOf } from '../api/client';
import { allPages, firstPages } from '../api/lists';
import { withUserId } from '../filters/ledger-filters';
import { METRICS, groupId, type Group } from './groups';
import type { Report } from './report';

/** The number of groups that get their own series in the chart. */
const MAX_SERIES = 5;
/** With more groups than this, only those in the chart are fetched over time. */
const MAX_GROUPS_OVER_TIME = 30;

export interface ReportData {
  readonly report: Report;
  readonly totals: Group;
  readonly ranked: readonly Group[];
  /** False if there are more groups than were fetched. */
  readonly isComplete: boolean;
  /** The groups that get their own series. */
  readonly named: readonly Group[];
  /** The usage by step and group, for at least the named groups. */
  readonly overTime: readonly Group[];
  /** The usage by step, if `overTime` leaves groups out. Tags overlap, so they have none. */
  readonly totalsOverTime?: readonly Group[];
}

export async function readReport(report: Report): Promise<ReportData> {
  const { by, step, metric } = report;
  const filter = await withUserId(report.filter);
  const pagesOf =
    (group_by: string, more?: object): Parameters<typeof allPages<Group>>[0] =>
    (page) =>
      api.GET('/admin/v1/usage', { params: { query: { ...filter, ...more, ...page, group_by } } });
  const [totals, { items, isComplete }] = await Promise.all([
    dataOf(api.GET('/admin/v1/usage', { params: { query: filter } })),
    firstPages(pagesOf(by)),
  ]);
  const ranked = items.toSorted((a, b) => METRICS[metric].of(b) - METRICS[metric].of(a));
  const common = { report, totals, ranked, isComplete };
  if (ranked.length <= MAX_GROUPS_OVER_TIME)
    return { ...common, named: ranked.slice(0, MAX_SERIES), overTime: await allPages(pagesOf(`${step},${by}`)) };

  // No filter selects the group that has no id, such as the requests with no user, so it counts among the others.
  const named = ranked.filter((group) => groupId(group, by) !== '').slice(0, MAX_SERIES);
  const seriesOf = async (id: string): Promise<Group[]> =>
    (await allPages(pagesOf(`${step},${by}`, { [by === 'key' ? 'key_id' : by]: id }))).filter(
      (group) => groupId(group, by) === id,
    );
  const [totalsOverTime, ...series] = await Promise.all([
    by === 'tag' ? undefined : allPages(pagesOf(step)),
    ...named.map((group) => seriesOf(groupId(group, by))),
  ]);
  return { ...common, named, overTime: series.flat(), totalsOverTime };
}
