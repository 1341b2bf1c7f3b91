import { Gateway, refusal, scratch } from '../support/gateway';
import { Upstream, answer } from '../support/upstream';
import { eventually } from '../support/wait';

/** Each call to a provider blocks the event loop for 20 ms, so that it is the bottleneck on any machine. */
const SLOW = `const { prototype } = require('net').Socket, { write } = prototype;
prototype.write = function (data, ...rest) {
  if (String(data).startsWith('POST ')) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 20);
  return write.call(this, data, ...rest);
};`;

test('a gateway whose processor is behind sheds, answers probes ahead of the queue, and recovers', async () => {
  const upstream = await Upstream.start();
  const gateway = await Gateway.start({
    config: upstream.config,
    cwd: scratch({ 'slow.cjs': SLOW }),
    env: {
      NODE_OPTIONS: '--require ./slow.cjs',
      SLUICE_MAX_EVENT_LOOP_DELAY: '50ms',
      // Shorter than the wait, which is not the client's fault.
      SLUICE_RECEIVE_TIMEOUT: '2s',
    },
  });
  const { model, calls } = upstream.lane(answer);
  const sent = Array.from({ length: 250 }, () => gateway.chat(model));
  let shed: Response | undefined;
  const more = setInterval(() => {
    const pending = gateway.chat(model);
    sent.push(pending.then((reply) => (reply.status === 503 ? (shed = reply) : reply)));
  }, 20);
  await eventually(() => expect(shed).toBeDefined(), 20_000).finally(() => clearInterval(more));

  expect((await gateway.send('/health/ready')).status).toBe(200);
  const calledByThen = calls.length;
  expect(await refusal(Promise.resolve(shed!))).toMatchObject({
    code: 'overloaded',
    message: expect.stringContaining('50ms of waiting for the processor'),
  });
  const statuses = (await Promise.all(sent)).map(({ status }) => status);
  expect(new Set(statuses)).toEqual(new Set([200, 503]));
  expect(calls).toHaveLength(statuses.filter((status) => status === 200).length);
  expect(calledByThen).toBeLessThan(calls.length);
  expect((await gateway.chat(model)).status).toBe(200);
  await gateway.expectIdle();
}, 60_000);
