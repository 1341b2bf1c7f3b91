import type { SseEvent } from './sse-framer';
import { StreamRelay } from './stream-relay';

const LIMITS = { maxEventSize: 1024, streamIdleTimeout: 1500, requestTimeout: 10_000 };

/** Returns a relay that has sent its first content, and that the watchdog first checked at time zero. */
function startRelay({ clientHasRoom = true } = {}) {
  const codec = {
    contentEvents: 0,
    finished: false,
    ended: false,
    usage: undefined,
    event({ name }: SseEvent) {
      if (name === 'content') codec.contentEvents++;
      if (name === 'finish') codec.finished = true;
      return `${name}\n`;
    },
    stray: () => undefined,
    close: () => '',
  };
  const client = { write: () => clientHasRoom, whenDrained: jest.fn() };
  const peers = { client, pause: jest.fn(), resume: jest.fn(), commit: jest.fn() };
  const relay = new StreamRelay(codec, LIMITS, peers);
  // The buffer is not pooled, so the relay takes it for the end of a read and writes it at once.
  const receive = (text: string) => relay.push(Buffer.alloc(text.length, text));
  const send = (name: string) => receive(`event: ${name}\ndata: {}\n\n`);
  send('content');
  relay.isOverdue(0);
  return { relay, peers, receive, send, drain: () => client.whenDrained.mock.calls[0][0]() };
}

const idleTimeout = (words: string) =>
  expect.objectContaining({ status: 504, code: 'stream_idle_timeout', message: expect.stringContaining(words) });

test('a provider that sends nothing times out at the idle timeout', () => {
  const { relay } = startRelay();
  expect(relay.isOverdue(1499)).toBe(false);
  expect(() => relay.isOverdue(1500)).toThrow(idleTimeout('sent nothing'));
});

test.each([': thinking\n\n', 'event: ping\ndata: {}\n\n'])(
  '%j restarts the idle timeout, but only until the request timeout',
  (keepAlive) => {
    const { relay, receive } = startRelay();
    for (let now = 1000; now < 10_000; now += 1000) {
      receive(keepAlive);
      expect(relay.isOverdue(now)).toBe(false);
    }
    expect(() => relay.isOverdue(10_000)).toThrow(idleTimeout('only keep-alives'));
  },
);

test('a stream that keeps sending content outlasts the request timeout', () => {
  const { relay, send } = startRelay();
  for (let now = 1000; now <= 30_000; now += 1000) {
    send('content');
    expect(relay.isOverdue(now)).toBe(false);
  }
});

test('time spent waiting for a slow client does not count against the provider', () => {
  const { relay, peers, drain } = startRelay({ clientHasRoom: false });
  expect(peers.pause).toHaveBeenCalledTimes(1);
  expect(relay.isOverdue(60_000)).toBe(false);
  drain();
  expect(peers.resume).toHaveBeenCalledTimes(1);
  expect([relay.isOverdue(60_000), relay.isOverdue(61_499)]).toEqual([false, false]);
  expect(() => relay.isOverdue(61_500)).toThrow(idleTimeout('sent nothing'));
});

test('a finished stream waits two seconds for its usage, and then ends without an error', () => {
  const { relay, send } = startRelay();
  send('finish');
  expect([100, 2099, 2100].map((now) => relay.isOverdue(now))).toEqual([false, false, true]);
});

test.each([
  ['an unfinished', 'content', 500],
  ['a finished', 'finish', 2500],
])('after its client leaves, %s stream is read a little longer for its usage', (_, last, graceMs) => {
  const { relay, peers, send } = startRelay({ clientHasRoom: false });
  send(last);
  relay.readOnForUsage(100);
  expect(peers.resume).toHaveBeenCalledTimes(1);
  expect([relay.isOverdue(99 + graceMs), relay.isOverdue(100 + graceMs)]).toEqual([false, true]);
});
