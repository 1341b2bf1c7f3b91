import { parse, stringify } from 'yaml';
import { admin, adminText } from '../admin';
import { scratchFolder } from '../children';
import { readDefinition, type Definition } from '../definition';
import type { RunningInstance } from '../running-instance';
import { startTarget, type StartOptions, type Target } from '../target';
import { Collector } from './collector';
import { storeKeys } from './stored-keys.repository';
import type { Variant } from './variants';

/** A model with no guardrails and its own provider. Its requests can be delayed by others only inside the gateway. */
export const CONTROL_MODEL = 'control';

/** The gateway process of one variant, with queries on its ledger. */
export class Gateway {
  /** The number of successful requests in all loads so far. */
  sent = 0;

  private constructor(
    private readonly variant: Variant,
    readonly target: Target & { child: RunningInstance },
    readonly collector: Collector | undefined,
  ) {}

  static async start(variant: Variant, controlUrl: string, options: StartOptions): Promise<Gateway> {
    const collector = variant.traced ? await Collector.start() : undefined;
    const data = scratchFolder();
    const definition = definitionOf(variant, controlUrl, { SLUICE_DATA_DIR: data, ...collector?.env });
    if (variant.storedKeys !== undefined) {
      await (await startTarget(definition, options)).child.stop();
      storeKeys(data, variant.storedKeys);
    }
    const { key, model } = variant;
    const own = key === undefined ? {} : { key_route: undefined, headers: { authorization: `Bearer ${key}` } };
    return new Gateway(variant, await startTarget({ ...definition, ...own, chat_model: model }, options), collector);
  }

  /** Returns the number of requests in the ledger, excluding those for the control model. */
  async requests(): Promise<number> {
    const filter = this.variant.spread === undefined ? `?model=${this.target.chatModel}` : '';
    return (await admin<{ requests: number }>(this.target, `usage${filter}`)).requests;
  }

  /** Returns the number of distinct keys or models in the ledger. */
  async distinct(group: 'key' | 'model'): Promise<number> {
    const csv = await adminText(this.target, `usage?group_by=${group}&format=csv`);
    return csv.trim().split('\n').length - 1;
  }
}

function definitionOf(variant: Variant, controlUrl: string, env: Record<string, string>): Definition {
  const base = readDefinition(variant.target ?? 'sluice');
  const file = variant.file ?? fileOf(base, variant, controlUrl);
  const files = { 'sluice.yaml': stringify(file, { aliasDuplicateObjects: false }) };
  return {
    ...base,
    title: variant.name,
    env: { ...base.env, ...env, ...variant.env },
    files,
  };
}

function fileOf(base: Definition, { config, guardrails }: Variant, controlUrl: string): object {
  const { providers, models, ...rest } = parse(base.files?.['sluice.yaml'] ?? '') as {
    providers: Record<string, object>;
    models: { demo: { targets: object[] } };
  };
  return {
    ...rest,
    providers: { ...providers, control: { ...Object.values(providers)[0], base_url: controlUrl } },
    models: {
      ...models,
      demo: { ...models.demo, guardrails },
      [CONTROL_MODEL]: { targets: models.demo.targets.map((target) => ({ ...target, provider: 'control' })) },
    },
    ...config,
  };
}
