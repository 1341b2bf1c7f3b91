import { toPolicy } from '@sluice/config';
import { createAccount, type AccountKind } from '@sluice/core';
import { BudgetQueue } from './budget-queue';
import { BudgetReservedError } from './refusals';

/** Returns how many of each tenant's 8 requests join a queue of 8, with one tenant after another. */
function queued(kind: AccountKind, tenants: string[]) {
  const queue = new BudgetQueue({ current: { settings: { queueTimeout: 1000, maxQueued: 8 } } } as any);
  const [budget] = createAccount(kind, 'a', 'a', toPolicy({ budget: { usd: 1, period: 'day' } })).budgets;
  const refusal = new BudgetReservedError(budget!, { needed: 1, reserved: 1, free: 0 }, 'Reserved.');
  const joins = (tenant: string) => {
    try {
      return Boolean(queue.wait(refusal, tenant, 0, () => Promise.resolve(refusal)));
    } catch {
      return false;
    }
  };
  return tenants.map((tenant) => Array<string>(8).fill(tenant).filter(joins).length);
}

beforeAll(() => jest.useFakeTimers());
afterAll(() => jest.useRealTimers());

test("a team can fill its own budget's queue, but leaves room for others in the organization's", () => {
  expect(queued('team', ['team:a'])).toEqual([8]);
  expect(queued('organization', ['team:a', 'team:b', 'team:c'])).toEqual([6, 1, 1]);
});
