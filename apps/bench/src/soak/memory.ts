import { Agent, type IncomingMessage } from 'node:http';
import { gzipSync } from 'node:zlib';
import { Provider } from '../provider';
import { describe, isOk, isShed, send, type Answer, type Call } from './call';
import { MIB, atMost, exactly, none, type Check } from './check';
import type { SoakFlags } from './flags';
import { Gateway } from './gateway';
import { PATHS, bodyOf, prose } from './requests';
import { simpleConfig } from './upstreams';

const WAVES = 3;

type Shape = Pick<Call, 'body' | 'headers' | 'onAnswer'>;

/** Exactly `size` bytes. One character beyond Latin-1 doubles the memory that its text takes as a string. */
function largest(size: number, model: string, script: string): Buffer {
  const opening = 'Write to ada@example.com — ';
  const withText = (text: string): Buffer => bodyOf({ dialect: 'chat', model, script, text: opening + text });
  return withText(prose(size - withText('').length));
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
    // The fake provider's longest answer, of about 5 MiB.
    'slowly read': {
      body: bodyOf({ dialect: 'chat', model: 'plain', script: 'tokens=1000000' }),
      onAnswer: readSlowly,
    },
  };
}

/** Waves of each shape and then of all together, on one gateway. Each shape must also be served when it comes alone. */
export async function memory({ memoryMib, bodyMib, bodies, preload }: SoakFlags): Promise<Check[]> {
  const fake = await Provider.start(undefined);
  const config = simpleConfig(fake, { max_body_size: `${bodyMib}MiB` });
  const gateway = await Gateway.start({ config, preload, memoryLimit: memoryMib * MIB });
  try {
    const key = await gateway.issueKey('memory', 1e6);
    const shapes = Object.entries(shapesOf(bodyMib * MIB));
    const wave = async (mix: readonly Shape[], count: number): Promise<Answer[]> => {
      const agent = new Agent({ keepAlive: true });
      const call = { origin: gateway.origin, path: PATHS.chat, key, agent };
      const answers = await Promise.all(
        Array.from({ length: count }, (_, i) => send({ ...call, ...mix[i % mix.length] })),
      );
      agent.destroy();
      return answers;
    };
    const peaks: Check[] = [];
    const [crowded, alone]: [Answer[], Answer[]] = [[], []];
    const notePeak = (name: string): number =>
      peaks.push(atMost(`Peak RSS after ${bodies} at once, ${name}`, gateway.peakMib, memoryMib, ' MiB'));
    for (const [name, shape] of shapes) {
      crowded.push(...(await wave([shape], bodies)));
      alone.push(...(await wave([shape], 1)));
      notePeak(name);
    }
    const all = shapes.map(([, shape]) => shape);
    for (let i = 0; i < WAVES; i++)
      crowded.push(...(await wave([...all.slice(i + 1), ...all.slice(0, i + 1)], bodies)));
    notePeak('mixed');
    const broken = crowded.filter((answer) => !isOk(answer) && !isShed(answer));
    return [
      ...peaks,
      none('Neither served nor shed', broken.map(describe), crowded.length),
      none('Not served when alone', alone.filter((answer) => !isOk(answer)).map(describe), alone.length),
      exactly('Still held', gateway.child.alive ? await gateway.stillHeld() : NaN, 0),
    ];
  } finally {
    await Promise.all([gateway.child.stop(), fake.child.stop()]);
  }
}
