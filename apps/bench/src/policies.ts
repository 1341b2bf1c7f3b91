/**
 * The policy of a Sluice key. Every limit is set, so that it is checked, and no load reaches one. A single request can
 * ask to exceed the budget, which lets a probe prove that the budget is enforced.
 */
export const KEY_POLICY = {
  name: 'bench',
  rpm: 1e7,
  tpm: 1e11,
  max_concurrent: 1e4,
  budget: { usd: 9000, period: 'month' },
};

/** The policy of a team or the organization. It is looser than a key's, so that the headers show the key's limits. */
export const GROUP_POLICY = { rpm: 1e8, tpm: 1e12, max_concurrent: 1e5, budget: { usd: 1e6, period: 'month' } };

export function teamName(index: number | string): string {
  return `team-${index}`;
}
