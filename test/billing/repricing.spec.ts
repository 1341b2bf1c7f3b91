import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { toFile } from 'openai';
import { EMBEDDED } from '../support/deployment';
import { startOn, tenant } from '../support/fake-deployment';
import { HELLO } from '../support/gateway';
import { listen } from '../support/upstream';
import { eventually } from '../support/wait';

test('batches, background responses and images are repriced at their own rates, and corrections are exported', async () => {
  const messages: any[] = [];
  const port = await listen(
    createServer(
      (request, response) => void text(request).then((body) => (messages.push(JSON.parse(body)), response.end())),
    ),
  );
  const env = {
    SLUICE_JOB_POLL_INTERVAL: '200ms',
    SLUICE_EXPORT_WEBHOOK_URL: `http://127.0.0.1:${port}`,
    SLUICE_WEBHOOK_SECRET: 'a-secret-for-tests-only',
  };
  const configOf = (provider: object, factor: number) => ({
    providers: { a: provider },
    models: {
      m: { targets: [{ provider: 'a', price: { input: 1000 * factor, output: 2000 * factor, batch_factor: 0.25 } }] },
      draw: { targets: [{ provider: 'a', price: { image: 0.04 * factor } }] },
    },
  });
  const { a, d } = await startOn(EMBEDDED, ({ config }) => ({ config: configOf(config, 1), env }));
  const from = new Date().toISOString();
  const { id, openai } = await tenant(d);
  const line = JSON.stringify({
    custom_id: '1',
    method: 'POST',
    url: '/v1/chat/completions',
    body: { model: 'm', messages: HELLO },
  });
  const file = await openai.files.create({ file: await toFile(Buffer.from(line), 'in.jsonl'), purpose: 'batch' });
  await openai.batches.create({ input_file_id: file.id, endpoint: '/v1/chat/completions', completion_window: '24h' });
  await openai.responses.create({ model: 'm', input: '[fake: latency=100]', background: true });
  await openai.images.generate({ model: 'draw', prompt: 'A lock', n: 2 });
  const costs = async () => (await d.admin('GET requests')).data.flatMap(({ cost_usd }: any) => cost_usd || []);
  await eventually(async () => expect(await costs()).toHaveLength(3));
  const before: number[] = await costs();

  await d.restart('SIGTERM', undefined, { config: configOf(a.config, 2) });
  expect(await d.admin('POST repricings', { from, to: '2999-01-01', reason: 'Doubled.' })).toMatchObject({
    changed_requests: 3,
    skipped_requests: 0,
  });
  expect(await costs()).toEqual(before.map((cost) => 2 * cost));
  await d.admin('POST adjustments', { key_id: id, usd: -1, reason: 'Sorry.' });
  const exported = (type: string) => messages.filter((message) => message.type === type).flatMap(({ data }) => data);
  await eventually(() => {
    expect(exported('ledger.repriced').map(({ original_cost_usd }) => original_cost_usd)).toEqual(before.toReversed());
    expect(exported('ledger.adjustments')).toMatchObject([{ key_id: id, usd: -1 }]);
  });
  await d.stop();
});
