import { FakeProvider } from '../../apps/fake-provider/src';
import { Gateway, type Launch } from './gateway';

export const AWS_KEYS = { accessKeyId: 'AKIDFORTESTS0001', secretAccessKey: 'secret-for-tests-0123456789' };
export const PRICE = { input: 1000, output: 2000 };

/** The kinds of provider. Each has its own fake, so that none accepts another's signatures. */
export const KINDS = {
  chat: { type: 'openai-compatible', model: 'gpt-oss-120b', path: '/v1' },
  responses: { type: 'openai', api: 'responses', model: 'gpt-5-nano', path: '/v1' },
  anthropic: { type: 'anthropic', model: 'claude-haiku-4-5' },
  gemini: { type: 'gemini', model: 'gemini-3-flash-preview' },
  bedrock: { type: 'bedrock', region: 'us-east-1', model: 'us.anthropic.claude-sonnet-4-5-20250929-v1:0' },
  azure: { type: 'azure', api: 'responses', api_version: '2025-04-01-preview', model: 'gpt-5-mini' },
  'vertex-gemini': { type: 'vertex', project: 'acme', model: 'gemini-2.5-flash' },
  'vertex-claude': { type: 'vertex', project: 'acme', region: 'us-east5', model: 'claude-opus-4-5@20251101' },
} as Record<string, { type: string; model: string; path?: string }>;

export interface Seen {
  kind: string;
  url: string;
  headers: any;
  raw: string;
  body: any;
}

const fakes: FakeProvider[] = [];
afterAll(() => Promise.all(fakes.map((fake) => fake.close())));

/** A gateway with a model named after each kind, and `KIND/*` for any other model at that provider. */
export class Fleet {
  gateway!: Gateway;
  readonly seen: Seen[] = [];
  readonly fakes: Record<string, FakeProvider> = {};
  readonly providers: Record<string, any> = {};

  static async start(
    more: (fleet: Fleet) => { providers?: object; models?: object; guardrails?: object } = () => ({}),
    env?: Launch['env'],
  ) {
    const fleet = await Fleet.providersOnly();
    const models = Object.entries(KINDS).flatMap(([kind, { model }]) => [
      [kind, { targets: [{ provider: kind, model, price: PRICE }] }],
      [`${kind}/*`, { targets: [{ provider: kind, model: '*', price: PRICE }] }],
    ]);
    const added = more(fleet);
    const config = {
      guardrails: added.guardrails,
      providers: { ...fleet.providers, ...added.providers },
      models: { ...Object.fromEntries(models), ...added.models },
    };
    fleet.gateway = await Gateway.start({ config, env: { SLUICE_BREAKER_FAILURES: '0', ...env } });
    return fleet;
  }

  static async providersOnly() {
    const fleet = new Fleet();
    for (const [kind, { model: _model, path = '', ...settings }] of Object.entries(KINDS)) {
      const apiKey = `key-of-${kind}-0123456789`;
      const onRequest = ({ url, headers, body }: any) =>
        fleet.seen.push({ kind, url, headers, raw: body, body: JSON.parse(body) });
      const fake = (fleet.fakes[kind] = new FakeProvider({ apiKey, awsCredentials: [AWS_KEYS], onRequest }));
      fakes.push(fake);
      const credentials =
        kind === 'bedrock'
          ? { access_key_id: AWS_KEYS.accessKeyId, secret_access_key: AWS_KEYS.secretAccessKey }
          : settings.type === 'vertex'
            ? { headers: { authorization: `Bearer ${apiKey}` } }
            : { api_key: apiKey };
      fleet.providers[kind] = { ...settings, ...credentials, base_url: (await fake.listen(0)) + path };
    }
    return fleet;
  }

  /** The same provider, following a script. */
  scripted(kind: string, script: string) {
    return { ...this.providers[kind], headers: { ...this.providers[kind].headers, 'x-fake': script } };
  }

  get last() {
    return this.seen.at(-1)!;
  }

  /** Returns the requests that the providers received while `work` ran. */
  async during(work: () => Promise<unknown>) {
    const before = this.seen.length;
    await work();
    return this.seen.slice(before);
  }
}

export const target = (provider: string, kind = provider, more: object = {}) => ({
  provider,
  model: KINDS[kind]!.model,
  ...more,
});
