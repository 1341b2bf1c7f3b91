import { Agent, type IncomingMessage } from 'node:http';
import { gzipSync } from 'node:zlib';
import { Provider } from '../provider';
import { describe, isOk, isShed, send, type HttpResult, type Call } from './call';
import { MIB, atMost, exactly, none, type Check } from './check';
import type { SoakFlags } from './flags';
import { Gateway } from './gateway';
import { CHAT_PATH, bodyOf, fillerText } from './requests';
import { simpleConfig } from './upstreams';

const WAVES = 3;

type Shape = Pick<Call, 'body' | 'headers' | 'onResponse'>;

/**
 * Returns a body of exactly `size` bytes. The text has one character outside Latin-1, which doubles its size as a
 * string.
 */
function largest(size: number, model: string, script: string): Buffer {
  const opening = 'Write to ada@example.com — ';
  const withText = (text: string): Buffer => bodyOf({ dialect: 'chat', model, script, text: opening + text });
  return withText(fillerText(size - withText('').length));
}

function readSlowly(incoming: IncomingMessage): void {
  incoming.pause();
  setTimeout(() => incoming.resume(), 1000);
}

function shapesOf(size: number): Record<string, Shape> {
  const plain = largest(size, 'plain', 'latency=300');
  return {
    plain: { body: plain },
    compressed: { body: gzipSync(plain), headers: { 'content-encoding': 'gzip' } },
    translated: { body: largest(size, 'translated', 'latency=300') },
    guarded: { body: largest(size, 'guarded', 'latency=300') },
    // The script asks for the fake provider's longest response, which is about 5 MiB.
    'slowly read': {
      body: bodyOf({ dialect: 'chat', model: 'plain', script: 'tokens=1000000' }),
      onResponse: readSlowly,
    },
  };
}

/**
 * Sends one gateway concurrent waves of each request shape, and then of all shapes mixed. Each shape must also succeed
 * when it is sent alone.
 */
export async function memory(flags: SoakFlags): Promise<Check[]> {
  const { memoryMib, bodyMib, bodies, workers } = flags;
  const fake = await Provider.start(undefined);
  const config = simpleConfig(fake, { max_body_size: `${bodyMib}MiB` });
  const gateway = await Gateway.start(flags, config, memoryMib * MIB);
  try {
    const key = await gateway.issueKey('memory', 1e6);
    const shapes = Object.entries(shapesOf(bodyMib * MIB));
    const wave = async (mix: readonly Shape[], count: number): Promise<HttpResult[]> => {
      const agent = new Agent({ keepAlive: true });
      const call = { origin: gateway.origin, path: CHAT_PATH, key, agent };
      const responses = await Promise.all(
        Array.from({ length: count }, (_, i) => send({ ...call, ...mix[i % mix.length] })),
      );
      agent.destroy();
      return responses;
    };
    const peaks: Check[] = [];
    const [concurrent, alone]: [HttpResult[], HttpResult[]] = [[], []];
    const recordPeak = (name: string): number =>
      peaks.push(atMost(`Peak RSS after ${bodies} at once, ${name}`, Math.max(...gateway.peaksMib), memoryMib, ' MiB'));
    for (const [name, shape] of shapes) {
      concurrent.push(...(await wave([shape], bodies)));
      alone.push(...(await wave([shape], 1)));
      recordPeak(name);
    }
    const all = shapes.map(([, shape]) => shape);
    for (let i = 0; i < WAVES; i++)
      concurrent.push(...(await wave([...all.slice(i + 1), ...all.slice(0, i + 1)], bodies)));
    recordPeak('mixed');
    const broken = concurrent.filter((response) => !isOk(response) && !isShed(response));
    const total = gateway.peaksMib.reduce((sum, peak) => sum + peak);
    return [
      ...peaks,
      ...(workers > 1 ? [atMost('Sum of the peaks of all processes', total, workers * memoryMib, ' MiB')] : []),
      ...(await gateway.checkNoRestarts()),
      none('Neither served nor shed', broken.map(describe), concurrent.length),
      none('Not served when alone', alone.filter((response) => !isOk(response)).map(describe), alone.length),
      exactly('Still held', gateway.child.alive ? await gateway.waitForRelease() : NaN, 0),
    ];
  } finally {
    await Promise.all([gateway.stop(), fake.child.stop()]);
  }
}
