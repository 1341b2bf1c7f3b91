import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Gateway, body, refusal } from '../support/gateway';
import { Upstream } from '../support/upstream';
import { eventually } from '../support/wait';

test('a request that cannot be journalled is stored from memory, and the gateway recovers with its folder', async () => {
  const gateway = await Gateway.start({ config: (await Upstream.start()).config });
  const folder = join(gateway.cwd, '.sluice/journal');
  rmSync(folder, { recursive: true });
  writeFileSync(folder, '');
  expect((await gateway.chat('m')).status).toBe(200);
  expect(await refusal(gateway.chat('m'))).toMatchObject({ status: 503, code: 'ledger_unavailable' });
  expect(await body(gateway.send('/admin/v1/usage'))).toMatchObject({ requests: 1 });
  expect(await gateway.metric('sluice_ledger_backlog_bytes')).toBe(0);

  rmSync(folder);
  mkdirSync(folder);
  await eventually(async () => expect((await gateway.chat('m')).status).toBe(200));
  expect(await body(gateway.send('/admin/v1/usage'))).toMatchObject({ requests: 2 });
  gateway.child.kill();
  expect(await gateway.exited).toBe(0);
});
