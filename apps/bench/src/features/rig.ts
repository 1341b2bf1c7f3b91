import { parse, stringify } from 'yaml';
import { readDefinition, type Definition } from '../definition';
import { backToBack } from '../load';
import { measure } from '../measure';
import { Provider } from '../provider';
import { faultsOf, type Measurement, type Setting } from '../results';
import { startTarget, type Target } from '../target';
import type { Variant } from './variants';
import { fieldsOf, type Workload } from './workloads';

/** A model with no guardrails and a provider of its own, so that its requests wait for others only in the gateway. */
const BYSTANDER = 'bystander';

export interface Pressure {
  readonly connections: number;
  readonly seconds: number;
}

/** A gateway for each variant, idle while the others are measured. Whatever goes wrong rejects, with the variant's name. */
export class Rig {
  private loads = 0;

  private constructor(
    private readonly targets: ReadonlyMap<Variant, Target>,
    private readonly provider: Provider,
    private readonly pinning: Setting['pinning'],
  ) {}

  static async start(variants: readonly Variant[], pinning: Setting['pinning']): Promise<Rig> {
    const [provider, aside] = await Promise.all([Provider.start(pinning?.load), Provider.start(pinning?.load)]);
    const options = { upstream: provider.upstream, cores: pinning?.target };
    const targets = new Map<Variant, Target>();
    for (const variant of variants)
      targets.set(variant, await startTarget(definitionOf(variant, aside.upstream.baseUrl), options));
    return new Rig(targets, provider, pinning);
  }

  bystander(variant: Variant): Target {
    return { ...this.target(variant), chatModel: BYSTANDER };
  }

  async probe(variant: Variant, workload: Workload): Promise<void> {
    for (const probe of variant.probes)
      await probe(this.target(variant), workload).catch(({ message }: Error) => fail(variant, workload, message));
  }

  async measure(variant: Variant, workload: Workload, pressure: Pressure, round = 0): Promise<Measurement> {
    const fields = fieldsOf(workload, variant.hits ? '' : `load${++this.loads}{serial}`);
    const generator = backToBack({ ...pressure, fields, expected: workload.expected, patient: true });
    const observed = await measure(generator, this.target(variant), this.provider, this.pinning);
    const measurement: Measurement = {
      ...{ target: variant.name, case: workload.name, phase: 'warm', round, readyMs: null },
      ...observed,
    };
    const { load, providerCompleted } = observed;
    const calls = variant.hits ? 0 : load.succeeded;
    // The provider's count is judged here, and exactly.
    const faults = faultsOf({ ...measurement, providerCompleted: Infinity });
    if (providerCompleted !== calls) faults.push(`the provider answered ${providerCompleted} requests, not ${calls}`);
    return faults.length > 0 ? fail(variant, workload, `${faults.join(', ')}.`) : measurement;
  }

  private target(variant: Variant): Target {
    return this.targets.get(variant) as Target;
  }
}

function fail(variant: Variant, workload: Workload, problem: string): never {
  throw new Error(`${variant.name}, ${workload.name}: ${problem}`);
}

function definitionOf({ name, env, config, guardrails }: Variant, asideUrl: string): Definition {
  const sluice = readDefinition('sluice');
  const { providers, models, ...rest } = parse(sluice.files?.['sluice.yaml'] ?? '') as {
    providers: { fake: object };
    models: { demo: { targets: object[] } };
  };
  const file = {
    ...rest,
    providers: { ...providers, aside: { ...providers.fake, base_url: asideUrl } },
    models: {
      ...models,
      demo: { ...models.demo, guardrails },
      [BYSTANDER]: { targets: models.demo.targets.map((target) => ({ ...target, provider: 'aside' })) },
    },
    ...config,
  };
  const files = { 'sluice.yaml': stringify(file, { aliasDuplicateObjects: false }) };
  return { ...sluice, title: name, env: { ...sluice.env, ...env }, files };
}
