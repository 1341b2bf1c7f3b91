import { Injectable, type OnApplicationShutdown } from '@nestjs/common';
import { Catalog, type ProviderConfig } from '@sluice/catalog';
import { ConfigStore, Settings } from '@sluice/config';
import { Provider } from './provider';

/** The live provider for each configured one. A reload keeps those that it does not change, with their connections. */
@Injectable()
export class Providers implements OnApplicationShutdown {
  /** Weak, so that requests from before a reload still find theirs, and nothing outlives them. */
  private readonly byConfig = new WeakMap<ProviderConfig, Provider>();
  private byIdentity = new Map<string, Provider>();
  private longestRequestTimeout = 0;

  constructor(config: ConfigStore, catalog: Catalog) {
    catalog.snapshots.subscribe(({ providers }) => this.adopt(providers, config.current.settings));
  }

  get(config: ProviderConfig): Provider {
    return this.byConfig.get(config) as Provider;
  }

  async onApplicationShutdown(): Promise<void> {
    await Promise.allSettled([...this.byIdentity.values()].map((provider) => provider.transport.destroy()));
  }

  private adopt(providers: readonly ProviderConfig[], settings: Settings): void {
    const retired = this.byIdentity;
    this.byIdentity = new Map();
    for (const config of providers) {
      const identity = `${config.fingerprint} ${settings.connectTimeout}`;
      const provider = retired.get(identity) ?? new Provider(config, settings.connectTimeout);
      retired.delete(identity);
      this.byIdentity.set(identity, provider);
      this.byConfig.set(config, provider);
    }
    // Open requests may still retry on a retired provider, until their deadline.
    this.longestRequestTimeout = Math.max(this.longestRequestTimeout, settings.requestTimeout);
    for (const { transport } of retired.values()) {
      setTimeout(() => void Promise.allSettled([transport.close()]), this.longestRequestTimeout).unref();
    }
  }
}
