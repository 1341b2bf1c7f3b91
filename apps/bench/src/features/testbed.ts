import { flushJournal } from '../admin';
import { wrkClosedLoop } from '../load';
import { measure } from '../measure';
import { Provider } from '../provider';
import { faultsOf, type Measurement, type Setting } from '../results';
import type { Target } from '../target';
import { CONTROL_MODEL, Gateway } from './gateway';
import { withItem } from './stored-keys.repository';
import type { Variant } from './variants';
import { fieldsOf, type Workload } from './workloads';

export interface LoadOptions {
  readonly connections: number;
  readonly seconds: number;
  /** The number of requests after which the load ends early. The limit applies only to a variant with a `spread`. */
  readonly requests?: number;
}

/**
 * Runs one gateway for each variant, which is idle while the others are measured. A failed check rejects with an error
 * that names the variant.
 */
export class Testbed {
  private loads = 0;

  private constructor(
    private readonly gateways: ReadonlyMap<Variant, Gateway>,
    private readonly provider: Provider,
    private readonly controlProvider: Provider,
    private readonly pinning: Setting['pinning'],
  ) {}

  static async start(variants: readonly Variant[], pinning: Setting['pinning']): Promise<Testbed> {
    const [provider, controlProvider] = await Promise.all([
      Provider.start(pinning?.load),
      Provider.start(pinning?.load),
    ]);
    const options = { upstream: provider.upstream, cores: pinning?.target };
    const gateways = new Map<Variant, Gateway>();
    for (const variant of variants)
      gateways.set(variant, await Gateway.start(variant, controlProvider.upstream.baseUrl, options));
    return new Testbed(gateways, provider, controlProvider, pinning);
  }

  async stop(): Promise<void> {
    const all = [this.provider, this.controlProvider, ...[...this.gateways.values()].map(({ target }) => target)];
    await Promise.all(all.map(({ child }) => child.stop()));
  }

  controlTarget(variant: Variant): Target {
    return { ...this.gateway(variant).target, chatModel: CONTROL_MODEL };
  }

  /** Runs the variant's probes. For a variant with a `spread`, they use the first key or model. */
  async probe(variant: Variant, workload: Workload): Promise<void> {
    const { target } = this.gateway(variant);
    const headers = { authorization: withItem(target.headers.authorization ?? '', 0) };
    const first = { ...target, headers, chatModel: withItem(target.chatModel, 0) };
    for (const probe of variant.probes)
      await probe(first, workload).catch(({ message }: Error) => fail(variant, workload, message));
  }

  async measure(variant: Variant, workload: Workload, loadOptions: LoadOptions, round = 0): Promise<Measurement> {
    return (await this.load(variant, workload, loadOptions, round))();
  }

  /**
   * Sends a load and flushes the gateway's journal. The gateway's CPU time keeps counting until the returned function
   * is called, which checks and returns the measurement.
   */
  async load(
    variant: Variant,
    workload: Workload,
    loadOptions: LoadOptions,
    round = 0,
  ): Promise<() => Promise<Measurement>> {
    const gateway = this.gateway(variant);
    const { target } = gateway;
    const fields = fieldsOf(workload, variant.hits ? '' : `load${++this.loads}{serial}`);
    const cycle = variant.spread && { count: variant.spread.count, first: gateway.sent, most: loadOptions.requests };
    const generator = wrkClosedLoop({ ...loadOptions, fields, expected: workload.expected, waitForAll: true, cycle });
    const rowsBefore = await gateway.requests();
    const sampler = target.child.sampler();
    await sampler.sample();
    const observed = await measure(generator, target, this.provider, this.pinning);
    const { load, providerCompleted } = observed;
    gateway.sent += load.succeeded;
    await flushJournal(target);
    const spans = await gateway.collector?.count(rowsBefore + load.succeeded);
    return async () => {
      await sampler.sample();
      const measurement: Measurement = {
        ...{ target: variant.name, case: workload.name, phase: 'warm', round, readyMs: target.readyMs },
        ...{ ...observed, samples: observed.samples && sampler.samples },
      };
      // `faultsOf` must skip its check of the provider's count, since the count is checked exactly below.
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

  /** Rejects unless the ledger has requests for every key or model in the variant's `spread`. */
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
