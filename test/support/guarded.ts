import { FakeProvider } from '../../apps/fake-provider/src';
import { sdkClients, type Ask, type CLIENTS } from './clients';
import { Deployment, EMBEDDED } from './deployment';
import type { Launch } from './gateway';
import { PRICE, KINDS } from './fleet';
import { Upstream } from './upstream';

export const ECHO = ' [fake: echo=1]';

/** A model for each client's own dialect. With any other client, the request is translated. */
export const NATIVE = { chat: 'chat', responses: 'responses', messages: 'anthropic' } as const;

const fakes: FakeProvider[] = [];
afterAll(() => Promise.all(fakes.map((fake) => fake.close())));

/** A gateway in front of the fake provider in three dialects, and of a scripted one for any other model. */
export class Guarded {
  /** The bodies that the fake provider was sent. */
  readonly seen: string[] = [];
  upstream!: Upstream;
  deployment!: Deployment;

  static async start(
    config: (upstream: Upstream) => { models?: object; [section: string]: unknown },
    env?: Launch['env'],
  ) {
    const rig = new Guarded();
    const upstream = (rig.upstream = await Upstream.start());
    const fake = new FakeProvider({ onRequest: ({ body }: any) => rig.seen.push(body) });
    fakes.push(fake);
    const origin = await fake.listen(0);
    const { providers, models }: any = upstream.config;
    for (const kind of Object.values(NATIVE)) {
      const { model, path = '', ...settings } = KINDS[kind]!;
      providers[kind] = { ...settings, base_url: origin + path, api_key: 'key-of-the-fake-0123456789' };
      models[kind] = { targets: [{ provider: kind, model, price: PRICE }] };
    }
    const more = config(upstream);
    rig.deployment = await Deployment.start(EMBEDDED, {
      config: { ...more, providers, models: { ...models, ...more.models } },
      env,
    });
    return rig;
  }

  get gateway() {
    return this.deployment.last;
  }

  async keyWith(...guardrails: string[]): Promise<string> {
    return (await this.deployment.key({ guardrails })).key;
  }

  /** Sends a request through the official SDK. */
  ask(client: (typeof CLIENTS)[number], key: string, ask: Ask, fetch?: unknown) {
    return sdkClients(this.gateway.url, key, fetch)[client](ask);
  }
}

/** Tells the fake provider to call a tool with these arguments. */
export const calling = (args: string, calls = 1) =>
  `[fake: calls=${calls} tool=weather args=${Buffer.from(args).toString('base64url')}]`;
