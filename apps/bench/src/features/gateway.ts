import { parse, stringify } from 'yaml';
import { scratchFolder } from '../children';
import { readDefinition, type Definition } from '../definition';
import type { Running } from '../running';
import { KEY, startTarget, type StartOptions, type Target } from '../target';
import { Collector } from './collector';
import { GRANT } from './probes';
import { storeKeys } from './stored-keys';
import type { Variant } from './variants';

/** A model with no guardrails and a provider of its own, so that its requests wait for others only in the gateway. */
export const BYSTANDER = 'bystander';

/** One variant's process, and what its ledger says. */
export class Gateway {
  /** The requests of all loads so far. */
  sent = 0;

  private constructor(
    private readonly variant: Variant,
    readonly target: Target & { child: Running },
    readonly collector: Collector | undefined,
  ) {}

  static async start(variant: Variant, asideUrl: string, options: StartOptions): Promise<Gateway> {
    const collector = variant.traced ? await Collector.start() : undefined;
    const data = scratchFolder();
    const definition = definitionOf(variant, asideUrl, { SLUICE_DATA_DIR: data, ...collector?.env });
    if (variant.storedKeys !== undefined) {
      await (await startTarget(definition, options)).child.stop();
      storeKeys(data, variant.storedKeys);
    }
    const { key, model } = variant;
    const own = key === undefined ? {} : { key_route: undefined, headers: { authorization: `Bearer ${key}` } };
    return new Gateway(variant, await startTarget({ ...definition, ...own, chat_model: model }, options), collector);
  }

  /** Has it store its journal now. Looking up one request does that, and costs the same on any ledger. */
  async flush(): Promise<void> {
    await (await this.admin('requests/none')).text();
  }

  /** The ledger's count, less the bystander's. */
  async requests(): Promise<number> {
    const filter = this.variant.spread === undefined ? `?model=${this.target.chatModel}` : '';
    return ((await (await this.admin(`usage${filter}`)).json()) as { requests: number }).requests;
  }

  /** How many keys or models the ledger has requests of. */
  async distinct(group: 'key' | 'model'): Promise<number> {
    const csv = await (await this.admin(`usage?group_by=${group}&format=csv`)).text();
    return csv.trim().split('\n').length - 1;
  }

  private admin(path: string): Promise<Response> {
    return fetch(new URL(`/admin/v1/${path}`, this.target.baseUrl), { headers: { authorization: `Bearer ${KEY}` } });
  }
}

function definitionOf(variant: Variant, asideUrl: string, env: Record<string, string>): Definition {
  const base = readDefinition(variant.target ?? 'sluice');
  const file = variant.file ?? fileOf(base, variant, asideUrl);
  const files = { 'sluice.yaml': stringify(file, { aliasDuplicateObjects: false }) };
  return {
    ...base,
    title: variant.name,
    key_request: JSON.stringify(GRANT),
    env: { ...base.env, ...env, ...variant.env },
    files,
  };
}

function fileOf(base: Definition, { config, guardrails }: Variant, asideUrl: string): object {
  const { providers, models, ...rest } = parse(base.files?.['sluice.yaml'] ?? '') as {
    providers: Record<string, object>;
    models: { demo: { targets: object[] } };
  };
  return {
    ...rest,
    providers: { ...providers, aside: { ...Object.values(providers)[0], base_url: asideUrl } },
    models: {
      ...models,
      demo: { ...models.demo, guardrails },
      [BYSTANDER]: { targets: models.demo.targets.map((target) => ({ ...target, provider: 'aside' })) },
    },
    ...config,
  };
}
