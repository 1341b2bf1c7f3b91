import { Provider } from '../provider';
import { describe, send, type HttpResult } from './call';
import { atMost, exactly, none, type Check } from './check';
import type { SoakFlags } from './flags';
import { Gateway } from './gateway';
import { probeDuring } from './probes';
import { DIALECTS, bodyOf, isSuccess, pathOf, fillerText, type Dialect, type Prompt } from './requests';
import { simpleConfig } from './upstreams';

const OPENING_AT_ONCE = 50;
const TOKENS = 12;

/**
 * Holds many streams open at once, of which two in three are translated. Each stream keeps sending events, and lasts
 * long enough for all the others to open.
 */
export async function streams(flags: SoakFlags): Promise<Check[]> {
  const { streams: count, streamsMib } = flags;
  const fake = await Provider.start(undefined);
  const gateway = await Gateway.start(flags, simpleConfig(fake));
  try {
    const key = await gateway.issueKey('streams', count);
    const script = `tokens=${TOKENS} pace=${Math.max(Math.round(count * 0.6), 300)}`;
    const wrong: string[] = [];
    const ends: Promise<unknown>[] = [];
    const open = (): Promise<unknown> =>
      new Promise((onResponse) => {
        const dialect = DIALECTS[ends.length % DIALECTS.length] as Dialect;
        const prompt: Prompt = { dialect, model: 'plain', stream: true, script, text: fillerText(2000) };
        const check = (response: HttpResult): unknown => isSuccess(response, prompt) || wrong.push(describe(response));
        const call = { origin: gateway.origin, path: pathOf(prompt), key, body: bodyOf(prompt), onResponse };
        ends.push(
          send({ ...call, agent: false })
            .then(check)
            .then(onResponse),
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
      atMost('Peak RSS', Math.max(...gateway.peaksMib), streamsMib, ' MiB'),
      none('Not finished', wrong, count),
      ...probes,
      ...(await gateway.checkNoRestarts()),
      exactly('Still held', await gateway.waitForRelease(), 0),
    ];
  } finally {
    await Promise.all([gateway.stop(), fake.child.stop()]);
  }
}
