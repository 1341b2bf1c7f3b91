import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { Provider } from '../provider';
import { atMost, exactly, none, type Check } from './check';
import type { SoakFlags } from './flags';
import { Gateway } from './gateway';
import { probeDuring } from './probes';
import { fillerText } from './requests';
import { ResponsesSocket, type TurnEnd } from './responses-socket';
import { simpleConfig } from './upstreams';

const AT_ONCE = 50;
const MODELS = ['plain', 'translated', 'guarded'];
const SETTINGS = { send_timeout: '8s', receive_timeout: '8s', heartbeat_interval: '4s' };
/** Longer than the gateway takes to notice a silent client, with these settings. */
const CUT_WITHIN_MS = 30_000;

/** The ways in which a client stalls or vanishes. The gateway has to close each such socket itself, or notice its end. */
const MISBEHAVIOURS: Readonly<Record<string, (client: ResponsesSocket) => Promise<unknown> | void>> = {
  'resets during a turn': async (client) => {
    void client.turn('plain', '[fake: tokens=400 pace=20]');
    await once(client.socket, 'message');
    client.socket.terminate();
  },
  'goes silent during a turn': async (client) => {
    void client.turn('translated', '[fake: tokens=400 pace=200]');
    await once(client.socket, 'message');
    client.socket.pause();
  },
  'goes silent while idle': ({ socket }) => socket.pause(),
  'never finishes a message': ({ socket }) => socket.send(`{"input":"${fillerText(100_000)}`, { fin: false }),
};

/**
 * Holds many WebSockets open, each with a turn to continue, while other clients stall and vanish. Every idle socket must
 * then still continue its conversation.
 */
export async function websockets(flags: SoakFlags): Promise<Check[]> {
  const { streams: count, streamsMib } = flags;
  const fake = await Provider.start(undefined);
  const gateway = await Gateway.start(flags, simpleConfig(fake, SETTINGS));
  const clients: ResponsesSocket[] = [];
  try {
    const [key, badKey] = [await gateway.issueKey('idle', count), await gateway.issueKey('misbehaving', count)];
    const open = async (withKey: string): Promise<ResponsesSocket> =>
      clients[clients.push(await ResponsesSocket.open(gateway.origin, withKey)) - 1] as ResponsesSocket;
    const modelOf = (i: number): string => MODELS[i % MODELS.length] as string;
    const first = await inTurns(count, async (i) => {
      const client = await open(key);
      return { client, end: await client.turn(modelOf(i), fillerText(2000)) };
    });
    const together = await gateway.metric('sluice_open_websockets');

    const misbehave = async (): Promise<number> => {
      for (const misbehaviour of Object.values(MISBEHAVIOURS))
        await inTurns(Math.ceil(count / 50), async () => misbehaviour(await open(badKey)));
      // This response is larger than the socket buffers, so the gateway's writes block.
      const blocked = await open(badKey);
      void blocked.turn('plain', '[fake: tokens=60000]');
      blocked.socket.pause();
      return settled(gateway, count);
    };
    const misbehaving = misbehave();
    const probes = await probeDuring(gateway.origin, misbehaving);

    const second = await inTurns(count, (i) => {
      const { client, end } = first[i] as (typeof first)[number];
      return client.turn(modelOf(i), 'Go on.', end.response?.id);
    });
    const peak = Math.max(...gateway.peaksMib);
    for (const { socket } of clients) socket.terminate();
    const ends = [...first.map(({ end }) => end), ...second];
    return [
      exactly('Open at once', together, count),
      atMost('Peak RSS', peak, streamsMib, ' MiB'),
      exactly('Stalled or vanished, and left open', (await misbehaving) - count, 0),
      none('Failed turns', ends.filter(({ type }) => type !== 'response.completed').map(describe), ends.length),
      ...probes,
      ...(await gateway.checkNoRestarts()),
      exactly('Still held', (await settled(gateway, 0)) + (await gateway.waitForRelease()), 0),
      ...(await checkLedger(gateway, ends)),
    ];
  } finally {
    for (const { socket } of clients) socket.terminate();
    await Promise.all([gateway.stop(), fake.child.stop()]);
  }
}

async function checkLedger(gateway: Gateway, ends: readonly TurnEnd[]): Promise<Check[]> {
  const { data } = await gateway.admin<{ data: { id: string; name: string }[] }>('/admin/v1/keys');
  const id = data.find(({ name }) => name === 'idle')?.id;
  const usage = await gateway.admin<{ requests: number; output_tokens: number }>(`/admin/v1/usage?key_id=${id}`);
  const tokens = ends.reduce((sum, { response }) => sum + (response?.usage?.output_tokens ?? 0), 0);
  return [
    exactly('Ledger: turns', usage.requests, ends.length),
    exactly('Ledger: their output tokens', usage.output_tokens, tokens),
  ];
}

/** Waits until no more than `wanted` sockets are open, and returns how many are. */
async function settled(gateway: Gateway, wanted: number): Promise<number> {
  for (const deadline = performance.now() + CUT_WITHIN_MS; ; await sleep(500)) {
    const open = await gateway.metric('sluice_open_websockets');
    if (open <= wanted || performance.now() > deadline) return open;
  }
}

/** Runs `work` for each index below `count`, a few at a time. */
async function inTurns<T>(count: number, work: (index: number) => Promise<T>): Promise<T[]> {
  const results: T[] = [];
  let next = 0;
  const run = async (): Promise<void> => {
    for (let index = next++; index < count; index = next++) results[index] = await work(index);
  };
  await Promise.all(Array.from({ length: AT_ONCE }, run));
  return results;
}

function describe({ type, error }: TurnEnd): string {
  return error?.code ?? type;
}
