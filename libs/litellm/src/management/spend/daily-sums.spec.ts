import { invalidRequest } from '@sluice/core';
import { DailySums } from './daily-sums';

test("once requests are pruned, a key's current user stands in only within the key's current team", async () => {
  const usage = (_: unknown, { groups }: { groups: string[] }) => {
    if (groups.includes('user')) throw invalidRequest('beyond_retention', 'Pruned.');
    return { groups: ['old', 'new'].map((team) => ({ values: [0, team, 'k', 'm'], sums: {} })) };
  };
  const keys = { byIds: () => [{ id: 'k', team: 'new', userId: 'ada' }] };
  const names = { labels: () => (id: string | null) => id ?? undefined };
  const sums = new DailySums({ usage } as any, keys as any, names as any, names as any);
  expect(await sums.byKey({ team: undefined, from: 0, to: 1 }, 'user')).toMatchObject([
    { team: 'old', user: undefined },
    { team: 'new', user: 'ada' },
  ]);
});
