import { dailyLimitsContract } from '../contract/daily-limits';
import { Deployment } from '../support/deployment';
import { HELLO } from '../support/gateway';
import { RawClient, head } from '../support/raw-client';
import { Upstream } from '../support/upstream';
import { eventually } from '../support/wait';
import { completion, json } from '../support/wire';
import { sharedBackend } from './shared-backend';

const { backend, servers } = sharedBackend();

describe('daily limits in Valkey', () => dailyLimitsContract(backend, () => servers.valkey.cli('flushall')));

describe('two replicas', () => {
  let upstream: Upstream;
  let d: Deployment;
  const raw = (key: string, length: number, text = '') =>
    new RawClient(d.first.port, head({ authorization: `Bearer ${key}`, 'content-length': length }) + text);

  beforeAll(async () => {
    upstream = await Upstream.start();
    d = await Deployment.start(backend, { config: upstream.config });
  });

  test('share the concurrency slot of a client that is slow to send, and then to read', async () => {
    const { key } = await d.key({ max_concurrent: 1 });
    const { model } = upstream.lane((out) => json(out, completion('x'.repeat(2e7))));
    const body = JSON.stringify({ model, messages: HELLO });
    const slow = raw(key, body.length);
    slow.socket.pause();
    await d.becomes(key, '429 concurrency_limit_exceeded');
    slow.socket.write(body);
    expect(await d.first.record(model)).toMatchObject({ status: 200 });
    await d.becomes(key, '429 concurrency_limit_exceeded');
    slow.socket.resume();
    await d.becomes(key, 'ok');
  });

  test('refuse a large body unread once they know that its key is past its rate', async () => {
    const { key } = await d.key({ rpm: 1 });
    expect([await d.outcome(key), await d.outcome(key, 'm', {}, d.first)]).toEqual(['ok', '429 rate_limit_exceeded']);
    await raw(key, 1e6).sees(/429.*rate_limit_exceeded/s);
  });

  test('restore a daily limit that Valkey lost in a restart', async () => {
    const { id, key } = await d.key({ rpd: 1 });
    expect(await d.outcome(key)).toBe('ok');
    await d.usage(`key_id=${id}`, { requests: 1 });
    const isUp = (value: number) =>
      eventually(async () => expect(await d.last.metric('sluice_store_up', { store: 'valkey' })).toBe(value));
    await servers.valkey.kill();
    await isUp(0);
    await servers.valkey.launch();
    await isUp(1);
    expect(await d.outcome(key)).toBe('429 rate_limit_exceeded');
  });
});
