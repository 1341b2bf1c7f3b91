import { runToEnd } from '../support/gateway';
import { bench } from './tools';

test('accounts charges users, stored customers and made-up ones on both stores, and has figures for each', async () => {
  const run = await runToEnd(bench(['accounts', '--users', '20', '--customers', '50', '--time', '40']));
  expect(run).toMatchObject({ code: 0 });
  const tables = run.stdout.split(/^### /m).slice(1);
  expect(tables.map((table) => table.split('\n')[0])).toEqual(['SQLite', 'PostgreSQL and Valkey']);
  for (const [i, table] of tables.entries()) {
    expect(table).toMatch(/^\| All stored, at start \| [\d,.]+ \|[ |]+[\d,.]+ \|$/m);
    const figures = `( [\\d,.]+ \\|){3} ${i === 0 ? '–' : '[\\d,.]+'} \\| [\\d,.]+ \\|`;
    for (const load of ['A few busy users', 'All users busy', 'Stored customers', 'Made-up customers'])
      expect(table).toMatch(new RegExp(`^\\| ${load} \\|  \\|${figures}$`, 'm'));
  }
}, 120_000);
