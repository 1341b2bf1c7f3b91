import { Injectable, type OnApplicationShutdown } from '@nestjs/common';
import { Catalog, type ProviderConfig } from '@sluice/catalog';
import { ConfigStore, Settings } from '@sluice/config';
import { Provider } from './provider';

/** A provider whose credentials may be replaced while everything else about it stays the same. */
interface Slot {
  provider: Provider;
  fingerprint: string;
}

/** Holds a `Provider` for each provider's configuration. A reload keeps unchanged providers and their connections. */
@Injectable()
export class Providers implements OnApplicationShutdown {
  /** A weak map, so that requests from before a reload still find their provider, which is freed when they end. */
  private readonly byConfig = new WeakMap<ProviderConfig, Slot>();
  private byIdentity = new Map<string, Slot>();
  private longestRequestTimeout = 0;

  constructor(
    private readonly config: ConfigStore,
    catalog: Catalog,
  ) {
    catalog.snapshots.subscribe(({ providers }) => this.apply(providers, config.current.settings));
  }

  /** Returns the provider with its latest credentials, so that a queued or retried request does not send a revoked key. */
  get(config: ProviderConfig): Provider {
    return (this.byConfig.get(config) as Slot).provider;
  }

  /** Makes `get` know a provider that is not in the catalog while `work` runs, and then closes its connections. */
  async withTemporary<T>(config: ProviderConfig, work: (provider: Provider) => Promise<T>): Promise<T> {
    const provider = new Provider(config, this.config.current.settings.connectTimeout);
    this.byConfig.set(config, { provider, fingerprint: config.fingerprint });
    try {
      return await work(provider);
    } finally {
      provider.transport.destroy();
    }
  }

  onApplicationShutdown(): void {
    for (const { provider } of this.byIdentity.values()) provider.transport.destroy();
  }

  private apply(providers: readonly ProviderConfig[], settings: Settings): void {
    const previous = this.byIdentity;
    const retired = new Set([...previous.values()].map(({ provider }) => provider.transport));
    this.byIdentity = new Map();
    for (const config of providers) {
      const { fingerprint, ...fields } = config;
      // JSON hides the value of a secret, so the identity does not depend on the credentials.
      const identity = JSON.stringify([fields, [...config.headers.keys()], settings.connectTimeout]);
      const known = previous.get(identity);
      const provider =
        known?.fingerprint === fingerprint
          ? known.provider
          : new Provider(config, settings.connectTimeout, known?.provider.transport);
      const slot = Object.assign(known ?? {}, { provider, fingerprint });
      retired.delete(provider.transport);
      this.byIdentity.set(identity, slot);
      this.byConfig.set(config, slot);
    }
    // Open requests may still retry on a retired provider, until their deadline.
    this.longestRequestTimeout = Math.max(this.longestRequestTimeout, settings.requestTimeout);
    for (const transport of retired) {
      setTimeout(() => transport.close(), this.longestRequestTimeout).unref();
    }
  }
}
