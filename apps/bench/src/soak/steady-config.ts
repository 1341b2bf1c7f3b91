import type { Provider } from '../provider';
import { SPEAKER_NAMES, modelConfig, providerConfig, type Speaker } from './upstreams';

/**
 * A fake provider for each fate of a call, so that each one's counts can be compared as strictly as that fate allows:
 * calls that are answered, calls that fail as scripted, and calls whose client leaves or stalls.
 */
export const FATES = ['sound', 'faulty', 'left'] as const;

export type Fate = (typeof FATES)[number];

export type Fakes = Readonly<Record<Fate, Provider>>;

export interface Edition {
  /** Each has a provider and a model whose names were never used before, and keeps the last few for requests on their way. */
  readonly generation: number;
  /** A new one replaces every provider, which closes their idle connections. */
  readonly epoch: number;
}

export const passingModel = (generation: number): string => `passing-${generation}`;

/** A provider's name starts with its fate. Stalls are given up after `patience` milliseconds. */
export function steadyConfig(fakes: Fakes, { generation, epoch }: Edition, patience: number): object {
  const providers: Record<string, object> = {};
  const models: Record<string, object> = {};
  const add = (fate: Fate, name: string, speaker: Speaker, headers: object = {}): string => {
    providers[`${fate}-${name}`] = providerConfig(fakes[fate], speaker, { 'x-epoch': `${epoch}`, ...headers });
    return `${fate}-${name}`;
  };
  for (const speaker of SPEAKER_NAMES) {
    for (const fate of FATES) {
      // Half of the providers that streams are open on are replaced under them at each reload.
      const changing = fate !== 'faulty' && SPEAKER_NAMES.indexOf(speaker) % 2 === 1;
      const name = add(fate, speaker, speaker, changing ? { 'x-generation': `${generation}` } : {});
      models[name] = modelConfig(name, speaker);
      models[`${name}-guarded`] = modelConfig(name, speaker, { guardrails: ['pii', 'secrets'] });
      models[`${name}-cached`] = modelConfig(name, speaker, { cache: { ttl: `${patience}ms` } });
    }
    const down = add('faulty', `down-${speaker}`, speaker, { 'x-fake': 'status=503' });
    models[`falling-${speaker}`] = modelConfig(down, speaker, { fallbacks: ['sound-chat'] });
  }
  for (let n = Math.max(generation - 4, 1); n <= generation; n++) {
    const speaker = SPEAKER_NAMES.at(n % SPEAKER_NAMES.length) as Speaker;
    models[passingModel(n)] = modelConfig(add('sound', passingModel(n), speaker), speaker);
  }
  const embedder = (provider: string, model: string): object => ({
    targets: [{ provider, model, price: { input: 0.02 } }],
  });
  models['embed-chat'] = embedder('sound-chat', 'text-embedding-3-small');
  models['embed-bedrock'] = embedder('sound-bedrock', 'amazon.titan-embed-text-v2:0');
  const wait = `${patience}ms`;
  const settings = {
    ...{ stream_idle_timeout: wait, send_timeout: wait, receive_timeout: wait },
    ...{ request_timeout: `${2 * patience}ms`, heartbeat_interval: `${patience / 2}ms` },
    ...{ breaker_failures: 10, breaker_cooldown: '200ms' },
    // These fill in the warm-up. At their defaults they would still be filling at the end.
    ...{ cache_size: '1MiB', memory_size: '256KiB' },
  };
  return { settings, providers, models };
}
