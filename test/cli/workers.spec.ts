import { runToEnd } from '../support/gateway';

/** `sluice check` connects to nothing. */
const STORES = { DATABASE_URL: 'postgres://127.0.0.1:9/none', REDIS_URL: 'redis://127.0.0.1:9' };

test.each([
  [{ env: { SLUICE_WORKERS: '3' } }, /^error: SLUICE_WORKERS: 3 workers need .*DATABASE_URL.*REDIS_URL.*\n$/],
  [
    { args: ['check'], env: { NUM_WORKERS: '2', ...STORES, REDIS_URL: '' } },
    /^error: NUM_WORKERS: .*Valkey. Without REDIS/,
  ],
  [{ args: ['--num_workers', '0'] }, /^error: --num_workers: expected auto or a whole number from 1 to 64/],
  [{ args: ['check'], config: { settings: { workers: 2 } } }, /settings.workers: .*Set SLUICE_WORKERS/],
])('%j is refused', async (launch, message) => {
  expect(await runToEnd(launch)).toMatchObject({ code: 1, stdout: '', stderr: expect.stringMatching(message) });
});

test("Sluice's variable takes precedence over LiteLLM's", async () => {
  const { stdout } = await runToEnd({ args: ['check'], env: { ...STORES, SLUICE_WORKERS: '3', NUM_WORKERS: '8' } });
  expect(stdout).toContain('Workers: 3 (SLUICE_WORKERS)');
});
