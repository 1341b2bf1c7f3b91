import { backToBack } from '../load';
import { measure } from '../measure';
import { Provider } from '../provider';
import { faultsOf, type Measurement, type Setting } from '../results';
import type { Target } from '../target';
import { BYSTANDER, Gateway } from './gateway';
import { atTurn } from './stored-keys';
import type { Variant } from './variants';
import { fieldsOf, type Workload } from './workloads';

export interface Pressure {
  readonly connections: number;
  readonly seconds: number;
  /** For a variant with a spread: it ends sooner, after so many. */
  readonly requests?: number;
}

/** A gateway for each variant, idle while the others are measured. Whatever goes wrong rejects, with the variant's name. */
export class Rig {
  private loads = 0;

  private constructor(
    private readonly gateways: ReadonlyMap<Variant, Gateway>,
    private readonly provider: Provider,
    private readonly aside: Provider,
    private readonly pinning: Setting['pinning'],
  ) {}

  static async start(variants: readonly Variant[], pinning: Setting['pinning']): Promise<Rig> {
    const [provider, aside] = await Promise.all([Provider.start(pinning?.load), Provider.start(pinning?.load)]);
    const options = { upstream: provider.upstream, cores: pinning?.target };
    const gateways = new Map<Variant, Gateway>();
    for (const variant of variants)
      gateways.set(variant, await Gateway.start(variant, aside.upstream.baseUrl, options));
    return new Rig(gateways, provider, aside, pinning);
  }

  async stop(): Promise<void> {
    const all = [this.provider, this.aside, ...[...this.gateways.values()].map(({ target }) => target)];
    await Promise.all(all.map(({ child }) => child.stop()));
  }

  bystander(variant: Variant): Target {
    return { ...this.gateway(variant).target, chatModel: BYSTANDER };
  }

  /** With a spread, it probes the first key or model. */
  async probe(variant: Variant, workload: Workload): Promise<void> {
    const { target } = this.gateway(variant);
    const headers = { authorization: atTurn(target.headers.authorization ?? '', 0) };
    const first = { ...target, headers, chatModel: atTurn(target.chatModel, 0) };
    for (const probe of variant.probes)
      await probe(first, workload).catch(({ message }: Error) => fail(variant, workload, message));
  }

  async measure(variant: Variant, workload: Workload, pressure: Pressure, round = 0): Promise<Measurement> {
    return (await this.load(variant, workload, pressure, round))();
  }

  /** Sends a load, and has it stored. The gateway's CPU goes on counting until the function that this gives is called. */
  async load(variant: Variant, workload: Workload, pressure: Pressure, round = 0): Promise<() => Promise<Measurement>> {
    const gateway = this.gateway(variant);
    const { target } = gateway;
    const fields = fieldsOf(workload, variant.hits ? '' : `load${++this.loads}{serial}`);
    const turns = variant.spread && { count: variant.spread.count, first: gateway.sent, most: pressure.requests };
    const generator = backToBack({ ...pressure, fields, expected: workload.expected, patient: true, turns });
    const rowsBefore = await gateway.requests();
    const sampler = target.child.sampler();
    await sampler.sample();
    const observed = await measure(generator, target, this.provider, this.pinning);
    const { load, providerCompleted } = observed;
    gateway.sent += load.succeeded;
    await gateway.flush();
    const spans = await gateway.collector?.count(rowsBefore + load.succeeded);
    return async () => {
      await sampler.sample();
      const measurement: Measurement = {
        ...{ target: variant.name, case: workload.name, phase: 'warm', round, readyMs: target.readyMs },
        ...{ ...observed, samples: observed.samples && sampler.samples },
      };
      // The provider's count is judged here, and exactly.
      const faults = faultsOf({ ...measurement, providerCompleted: Infinity });
      const calls = variant.hits ? 0 : load.succeeded;
      const rows = await gateway.requests();
      if (providerCompleted !== calls) faults.push(`the provider answered ${providerCompleted} requests, not ${calls}`);
      if (load.failed === 0 && rows - rowsBefore !== load.succeeded)
        faults.push(`the ledger gained ${rows - rowsBefore} requests, not ${load.succeeded}`);
      if (spans !== undefined && spans !== rows) faults.push(`the collector has ${spans} requests, not ${rows}`);
      return faults.length > 0 ? fail(variant, workload, `${faults.join(', ')}.`) : measurement;
    };
  }

  /** Rejects unless the ledger has requests of every key or model that the variant spreads them over. */
  async checkSpread(variant: Variant, workload: Workload): Promise<void> {
    if (variant.spread === undefined) return;
    const { over, count } = variant.spread;
    const found = await this.gateway(variant).distinct(over);
    if (found !== count) fail(variant, workload, `the ledger has requests of ${found} ${over}s, not ${count}.`);
  }

  private gateway(variant: Variant): Gateway {
    return this.gateways.get(variant) as Gateway;
  }
}

function fail(variant: Variant, workload: Workload, problem: string): never {
  throw new Error(`${variant.name}, ${workload.name}: ${problem}`);
}
