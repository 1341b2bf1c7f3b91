import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Gateway, scratch } from '../support/gateway';
import { eventually } from '../support/wait';

const file = (...windows: number[]) =>
  JSON.stringify({
    version: 1,
    rows: windows.map((size, i) => ({ models: [`acme-${i}`], rules: { context_window: size } })),
  });

test('a large change is held back, also after a restart, until it is accepted, and each read is counted', async () => {
  const cwd = scratch({ 'facts.json': file(1000, 1000) });
  const path = join(cwd, 'facts.json');
  const config = {
    providers: { p: { type: 'groq', api_key: 'key', base_url: 'http://127.0.0.1:9/v1' } },
    models: {
      a: { targets: [{ provider: 'p', model: 'acme-0' }] },
      b: { targets: [{ provider: 'p', model: 'acme-1' }] },
    },
  };
  const start = (env = {}) =>
    Gateway.start({ config, cwd, env: { SLUICE_MODEL_FACTS: path, SLUICE_MODEL_FACTS_REFRESH: '1s', ...env } });
  let gateway = await start();
  const restart = async (env = {}) => {
    gateway.child.kill();
    await gateway.exited;
    gateway = await start(env);
  };
  const windows = async () =>
    ((await (await gateway.send('/v1/models')).json()) as any).data.map((m: any) => m.context_window);
  const count = (outcome: string) => gateway.metric('sluice_model_facts_updates_total', { outcome });
  expect([await count('applied'), await count('refused')]).toEqual([1, 0]);

  writeFileSync(path, '{');
  await eventually(async () => expect(await count('refused')).toBeGreaterThan(0));
  writeFileSync(path, file(50_000, 2000));
  await eventually(async () => expect(await count('unchanged')).toBeGreaterThan(0));
  await eventually(async () => expect([await count('partial'), await windows()]).toEqual([1, [1000, 2000]]));
  expect(gateway.stdout + gateway.stderr).toContain('*/acme-0: context_window changes from 1000 to 50000');

  await restart();
  expect(await windows()).toEqual([1000, 2000]);
  await restart({ SLUICE_MODEL_FACTS_ACCEPT: '*/acme-0' });
  expect(await windows()).toEqual([50_000, 2000]);
}, 60_000);
