import type { Gateway } from './gateway';
import type { MountedSecret } from './mounted-secret';
import { answer, status, type Upstream } from './upstream';
import { eventually, gate } from './wait';
import { END, failure, say, sse } from './wire';

export const keyNumber = (n: number) => `sk-provider-key-number-${n}`;

/**
 * Rotates the file `key` from the key numbered 0 while clients send requests. The provider accepts two keys until each
 * process has reloaded, and then only the new one. Returns what the clients saw, and the keys that the provider got.
 */
export async function rotateUnderLoad(gateway: Gateway, upstream: Upstream, secret: MountedSecret, processes = 1) {
  const accepted = new Set([`Bearer ${keyNumber(0)}`]);
  const lane = upstream.lane((response, call) =>
    (accepted.has(call.headers.authorization!) ? answer : status(401, failure('Revoked.')))(response, call),
  );
  const { open, opened } = gate();
  const long = upstream.lane(async (response) => {
    sse(response).write(say('one '));
    await opened;
    response.end(say('two') + END);
  });
  const longStream = gateway.stream(long.model);
  await eventually(() => expect(long.calls).toHaveLength(1));

  const outcomes = new Set<unknown>();
  let isRunning = true;
  const clients = Array.from({ length: 8 }, async (_, i) => {
    while (isRunning) {
      const reply = await gateway.chat(lane.model, { stream: i % 2 === 0 });
      outcomes.add(reply.ok && !(await reply.text()).includes('"error"') ? 'ok' : reply.status);
    }
  });
  const moreCalls = (target = lane.calls.length + 50) =>
    eventually(() => expect(lane.calls.length).toBeGreaterThan(target));
  try {
    await moreCalls();
    for (const n of [1, 2]) {
      accepted.add(`Bearer ${keyNumber(n)}`);
      secret.publish({ key: `${keyNumber(n)}\n` });
      await eventually(() => expect(gateway.stdout.match(/was reloaded/g)).toHaveLength(n * processes));
      await moreCalls();
      accepted.delete(`Bearer ${keyNumber(n - 1)}`);
      await moreCalls();
    }
  } finally {
    isRunning = false;
    open();
    await Promise.all(clients);
  }
  const keys = [...new Set(lane.calls.map(({ headers }) => headers.authorization!.slice('Bearer '.length)))];
  return { outcomes: [...outcomes], keys, longStream: await longStream };
}

export const FLAWLESS_ROTATION = {
  outcomes: ['ok'],
  keys: [0, 1, 2].map(keyNumber),
  longStream: { text: 'one two', error: undefined },
};
