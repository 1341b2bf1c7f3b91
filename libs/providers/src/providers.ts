import { Injectable, type OnApplicationShutdown } from '@nestjs/common';
import { Catalog, type ProviderConfig } from '@sluice/catalog';
import { ConfigStore, Settings } from '@sluice/config';
import { Provider } from './provider';

/** Holds a `Provider` for each provider's configuration. A reload keeps unchanged providers and their connections. */
@Injectable()
export class Providers implements OnApplicationShutdown {
  /** A weak map, so that requests from before a reload still find their provider, which is freed when they end. */
  private readonly byConfig = new WeakMap<ProviderConfig, Provider>();
  private byIdentity = new Map<string, Provider>();
  private longestRequestTimeout = 0;

  constructor(config: ConfigStore, catalog: Catalog) {
    catalog.snapshots.subscribe(({ providers }) => this.apply(providers, config.current.settings));
  }

  get(config: ProviderConfig): Provider {
    return this.byConfig.get(config) as Provider;
  }

  onApplicationShutdown(): void {
    for (const { transport } of this.byIdentity.values()) transport.destroy();
  }

  private apply(providers: readonly ProviderConfig[], settings: Settings): void {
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
      setTimeout(() => transport.close(), this.longestRequestTimeout).unref();
    }
  }
}
