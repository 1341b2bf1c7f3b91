import { api, dataOf, hasCode } from '../api/client';
import { saveFile } from '../api/save-file';
import { withUserId } from '../filters/ledger-filters';
import type { Report } from './report';
import { hasUntagged } from './use-breakdowns';

/** Saves a report as CSV, and returns a warning if the file lacks something. */
export async function saveCsv(report: Report): Promise<string | undefined> {
  const { filter, by, step } = report;
  const query = { ...(await withUserId(filter)), group_by: `${step},${by}`, format: 'csv' } as const;
  const save = async (untagged?: 'include'): Promise<void> => {
    const params = { query: { ...query, untagged } };
    saveFile(await dataOf(api.GET('/admin/v1/usage', { params, parseAs: 'blob' })), fileName(report));
  };
  try {
    await save(hasUntagged(report) ? 'include' : undefined);
    return undefined;
  } catch (error) {
    if (!hasUntagged(report) || !hasCode(error, 'beyond_retention')) throw error;
    await save();
    return `The file has no rows for untagged requests. ${error.message}`;
  }
}

function fileName({ filter: { from, to }, by, step }: Report): string {
  const last = new Date(Math.min(to === undefined ? Infinity : Date.parse(to) - 1, Date.now())).toISOString();
  return `usage-by-${step}-and-${by}-${from?.slice(0, 10) ?? 'start'}-to-${last.slice(0, 10)}.csv`;
}
