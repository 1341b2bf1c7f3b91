import { Deployment, EMBEDDED } from './deployment';
import { Fleet, KINDS, PRICE, target } from './fleet';
import { Upstream } from './upstream';

export const FIVE_KINDS = ['chat', 'responses', 'anthropic', 'gemini', 'bedrock'];
export const WAYS = FIVE_KINDS.flatMap((model) => [false, true].map((stream) => ({ model, stream })));

const GUARDRAILS = {
  in: { type: 'pii', apply: 'input' },
  out: { type: 'pii', apply: 'output' },
  'stop-out': { type: 'pii', action: 'block', apply: 'output' },
  rules: { type: 'system-prompt', text: 'Be kind.' },
};

/** A deployment with keys and guardrails, in front of a fake provider of each kind and a scripted one. */
export class PolicyFleet {
  fleet!: Fleet;
  upstream!: Upstream;
  deployment!: Deployment;
  /** A key for each guardrail, by its name. */
  readonly keys: Record<string, string> = {};

  static async start(models: object, scripted: object, env: Record<string, string> = {}) {
    const rig = new PolicyFleet();
    [rig.fleet, rig.upstream] = await Promise.all([Fleet.providersOnly(), Upstream.start()]);
    const own = Object.keys(KINDS).flatMap((kind) => [
      [kind, { targets: [target(kind, kind, { price: PRICE })] }],
      [`${kind}/*`, { targets: [{ provider: kind, model: '*', price: PRICE }] }],
      [`cached-${kind}`, { targets: [target(kind)], cache: true }],
    ]);
    const config = {
      guardrails: GUARDRAILS,
      providers: {
        ...rig.fleet.providers,
        scripted: { ...scripted, base_url: rig.upstream.origin, api_key: 'key-0123456789' },
      },
      models: {
        ...Object.fromEntries(own),
        'scripted/*': { targets: [{ provider: 'scripted', model: '*' }] },
        ...models,
      },
    };
    rig.deployment = await Deployment.start(EMBEDDED, { config, env: { SLUICE_BREAKER_FAILURES: '0', ...env } });
    for (const name of Object.keys(GUARDRAILS)) rig.keys[name] = await rig.key({ guardrails: [name] });
    return rig;
  }

  get gateway() {
    return this.deployment.last;
  }

  async key(fields: object = {}): Promise<string> {
    return (await this.deployment.key(fields)).key;
  }
}
