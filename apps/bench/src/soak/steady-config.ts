import { KINDS } from '../mcp/tool-calls';
import type { Provider } from '../provider';
import { PROVIDER_DIALECT_NAMES, modelConfig, providerConfig, type ProviderDialect } from './upstreams';

/**
 * The three kinds of call: those that succeed, those that fail as scripted, and those whose client disconnects or
 * stalls. Each kind has its own fake provider, so that its counts can be checked as strictly as that kind allows.
 */
export const CALL_KINDS = ['healthy', 'faulty', 'abandoned'] as const;

export type CallKind = (typeof CALL_KINDS)[number];

export type FakeProviders = Readonly<Record<CallKind, Provider>>;

export interface ConfigVersion {
  /**
   * Increases at each reload. Each generation adds a provider and a model with new names, and keeps the previous few
   * for requests in flight.
   */
  readonly generation: number;
  /** Increases to replace every provider, which closes their idle connections. */
  readonly epoch: number;
}

export const temporaryModel = (generation: number): string => `temporary-${generation}`;

/**
 * Returns the steady phase's config. Each provider's name starts with its kind, and stalls time out after `timeoutMs`.
 */
export function steadyConfig(fakes: FakeProviders, { generation, epoch }: ConfigVersion, timeoutMs: number): object {
  const providers: Record<string, object> = {};
  const models: Record<string, object> = {};
  const add = (callKind: CallKind, name: string, dialect: ProviderDialect, headers: object = {}): string => {
    providers[`${callKind}-${name}`] = providerConfig(fakes[callKind], dialect, {
      [`x-epoch-${epoch}`]: '1',
      ...headers,
    });
    return `${callKind}-${name}`;
  };
  for (const dialect of PROVIDER_DIALECT_NAMES) {
    for (const callKind of CALL_KINDS) {
      // A new header name at each reload replaces half of the providers while streams are open on them. A new value
      // would count as a rotated credential, which keeps the provider's connections.
      const changing = callKind !== 'faulty' && PROVIDER_DIALECT_NAMES.indexOf(dialect) % 2 === 1;
      const name = add(callKind, dialect, dialect, changing ? { [`x-generation-${generation}`]: '1' } : {});
      models[name] = modelConfig(name, dialect);
      models[`${name}-guarded`] = modelConfig(name, dialect, { guardrails: ['pii', 'secrets'] });
      models[`${name}-cached`] = modelConfig(name, dialect, { cache: { ttl: `${timeoutMs}ms` } });
    }
    const down = add('faulty', `down-${dialect}`, dialect, { 'x-fake': 'status=503' });
    models[`fallback-${dialect}`] = modelConfig(down, dialect, { fallbacks: ['healthy-chat'] });
  }
  for (let n = Math.max(generation - 4, 1); n <= generation; n++) {
    const dialect = PROVIDER_DIALECT_NAMES.at(n % PROVIDER_DIALECT_NAMES.length) as ProviderDialect;
    models[temporaryModel(n)] = modelConfig(add('healthy', temporaryModel(n), dialect), dialect);
  }
  const embedder = (provider: string, model: string): object => ({
    targets: [{ provider, model, price: { input: 0.02 } }],
  });
  models['embed-chat'] = embedder('healthy-chat', 'text-embedding-3-small');
  models['embed-bedrock'] = embedder('healthy-bedrock', 'amazon.titan-embed-text-v2:0');
  for (const callKind of ['healthy', 'abandoned'])
    models[`${callKind}-voice`] = { targets: [{ provider: `${callKind}-responses`, model: 'gpt-realtime' }] };
  const { baseUrl, key } = fakes.healthy.upstream;
  const toolServer = (kind: string): object => ({
    url: new URL(`/mcp/${kind}?epoch=${epoch}`, baseUrl).href,
    headers: { authorization: `Bearer ${key}`, 'x-generation': `${generation}` },
    price: 0.0001,
  });
  const wait = `${timeoutMs}ms`;
  const settings = {
    ...{ stream_idle_timeout: wait, send_timeout: wait, receive_timeout: wait },
    ...{ request_timeout: `${2 * timeoutMs}ms`, heartbeat_interval: `${timeoutMs / 2}ms` },
    ...{ breaker_failures: 10, breaker_cooldown: '200ms' },
    // These caches are small enough to fill during the warm-up. At their default sizes they would still be growing at
    // the end.
    ...{ cache_size: '1MiB', memory_size: '256KiB' },
  };
  return {
    settings,
    providers,
    models,
    mcp_servers: Object.fromEntries(KINDS.map((kind) => [kind, toolServer(kind)])),
  };
}
