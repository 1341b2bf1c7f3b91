import { toPolicy } from '@sluice/config';
import { createAccount } from '@sluice/core';
import { RefreshPolicy } from './refresh-policy';
import { TrackedBudget } from './tracked-budget';

const of = createAccount('key', 'k', 'k', toPolicy({ budget: { usd: 100, period: 'day' } })).budgets[0]!;
const spentOf = (usd: number) => Object.assign(new TrackedBudget(of, 0), { counted: usd * 1e9 });

function refreshAfter(policy: RefreshPolicy, budgetsUsed: number) {
  for (let i = 0; i < budgetsUsed; i++) policy.noteUse(spentOf(0));
  policy.advance();
  return policy.isSelective;
}

test('with more than 100 budgets in use, only those halfway to their alert are watched', () => {
  const policy = new RefreshPolicy(() => true);
  const watched = () => [0, 39, 40].map((usd) => policy.isWatched(spentOf(usd), of));
  expect([refreshAfter(policy, 100), watched()]).toEqual([false, [true, true, true]]);
  expect([refreshAfter(policy, 101), watched()]).toEqual([true, [false, false, true]]);
});

test('every budget is watched from the moment that Valkey fails until the ledger has caught up', () => {
  let isUp = true;
  const policy = new RefreshPolicy(() => isUp);
  refreshAfter(policy, 101);
  isUp = false;
  expect([policy.isSelective, refreshAfter(policy, 101)]).toEqual([false, false]);
  isUp = true;
  expect([1, 2, 3].map(() => refreshAfter(policy, 101))).toEqual([false, false, true]);
});
