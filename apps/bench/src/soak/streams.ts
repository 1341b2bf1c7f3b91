import { Provider } from '../provider';
import { describe, send, type Answer } from './call';
import { atMost, exactly, none, type Check } from './check';
import type { SoakFlags } from './flags';
import { Gateway } from './gateway';
import { probeDuring } from './probes';
import { DIALECTS, PATHS, bodyOf, isSuccess, prose, type Dialect, type Prompt } from './requests';
import { simpleConfig } from './upstreams';

const OPENING_AT_ONCE = 50;
const TOKENS = 12;

/** Every stream flows, and lasts long enough for all the others to open. Two in three are translated. */
export async function streams({ streams: count, streamsMib, preload }: SoakFlags): Promise<Check[]> {
  const fake = await Provider.start(undefined);
  const gateway = await Gateway.start({ config: simpleConfig(fake), preload });
  try {
    const key = await gateway.issueKey('streams', count);
    const script = `tokens=${TOKENS} pace=${Math.max(Math.round(count * 0.6), 300)}`;
    const wrong: string[] = [];
    const ends: Promise<unknown>[] = [];
    const open = (): Promise<unknown> =>
      new Promise((onAnswer) => {
        const dialect = DIALECTS[ends.length % DIALECTS.length] as Dialect;
        const prompt: Prompt = { dialect, model: 'plain', stream: true, script, text: prose(2000) };
        const judge = (answer: Answer): unknown => isSuccess(answer, prompt) || wrong.push(describe(answer));
        const call = { origin: gateway.origin, path: PATHS[dialect], key, body: bodyOf(prompt), onAnswer };
        ends.push(
          send({ ...call, agent: false })
            .then(judge)
            .then(onAnswer),
        );
      });
    await Promise.all(
      Array.from({ length: OPENING_AT_ONCE }, async () => {
        while (ends.length < count) await open();
      }),
    );
    const together = await gateway.metric('sluice_open_streams');
    const probes = await probeDuring(gateway.origin, Promise.all(ends));
    return [
      exactly('Open at once', together, count),
      atMost('Peak RSS', gateway.peakMib, streamsMib, ' MiB'),
      none('Not finished', wrong, count),
      ...probes,
      exactly('Still held', await gateway.stillHeld(), 0),
    ];
  } finally {
    await Promise.all([gateway.child.stop(), fake.child.stop()]);
  }
}
