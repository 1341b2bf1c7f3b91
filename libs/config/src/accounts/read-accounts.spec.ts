import { validateSync } from 'class-validator';
import { TeamSection } from './accounts.dto';
import { readTeam } from './read-accounts';
import type { Raw } from '../validation/section';

const mapping = (fields: Record<string, Raw>) => new Map(Object.entries(fields));

function read(fields: Record<string, Raw>) {
  const problems: string[] = [];
  const report = (path: readonly unknown[], problem: string) => problems.push(`${path.join('.')}: ${problem}`);
  return { team: readTeam({ name: 'search', raw: mapping(fields), path: [], report }), problems };
}

test("the file's text becomes the values that the shared schema validates", () => {
  const budget = mapping({ usd: '2.5', period: 'Month', alerts: ['50', '100'] });
  expect(read({ models: 'fast', max_concurrent: '3', guardrails: 'pii, secrets', log_content: 'yes', budget })).toEqual(
    {
      problems: [],
      team: {
        name: 'search',
        models: ['fast'],
        limits: { maxConcurrent: 3 },
        budget: { limit: 2.5e9, period: 'month', alerts: [50, 100] },
        guardrails: ['pii', 'secrets'],
        blocked: false,
        weight: 1,
        logContent: true,
        extraBudgets: [],
      },
    },
  );
});

test('only the admin API bounds the length of a list', () => {
  const names = Array.from({ length: 501 }, (_, i) => `name-${i}`);
  const fields = { models: names, guardrails: names };
  expect(read(fields).problems).toEqual([]);
  const errors = validateSync(Object.assign(new TeamSection(), fields));
  expect(errors.map(({ property }) => property)).toEqual(['models', 'guardrails']);
});

test.each<[Record<string, Raw>, string]>([
  [{ models: [['nested']] }, 'models: expected a list of names'],
  [{ guardrails: mapping({}) }, 'guardrails: expected names with commas between them'],
  [{ weight: '1001' }, 'weight: expected a whole number from 1 to 1000, not "1001"'],
  [{ budget: '5' }, 'budget: expected a mapping'],
  [{ budget: ['5'] }, 'budget: expected a mapping'],
  [{ budget: mapping({ period: 'day' }) }, 'budget.usd: missing; expected a number from 0 to 1000000000'],
  [{ budget: mapping({ usd: '1', period: 'day', alerts: ['101'] }) }, 'budget.alerts: expected a list of up to 10'],
  [{ metadata: mapping({}) }, 'metadata: unknown key'],
])('an invalid field is reported once, with its path (%#)', (fields, problem) => {
  expect(read(fields).problems).toEqual([expect.stringContaining(problem)]);
});
