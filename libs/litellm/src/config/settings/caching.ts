import type { Group, Groups } from '../routing/groups';
import type { LitellmFile } from '../input/read-file';
import { duration } from '../routing/routing';
import type { Section } from '../input/section';
import { namesOf, type Mapping } from '../input/values';

/** LiteLLM's default TTLs, in seconds. */
const DEFAULT_TTLS = { redis: 60, local: 600 };

/** Translates `litellm_settings.cache` and `cache_params`. */
export class Caching {
  readonly params: Section;
  private readonly ttl: string | undefined;
  /** The call types that are cached. Absent if all are. */
  private readonly callTypes: readonly string[] | undefined;
  private readonly semantic: Mapping | undefined;

  constructor({ litellm, router, notices }: LitellmFile, groups: Pick<Groups, 'find'>) {
    const params = (this.params = litellm.section('cache_params'));
    const type = params.string('type')?.toLowerCase() ?? 'redis';
    const isAsked = [litellm.flag('cache'), router.flag('cache_responses')].includes(true);
    const isOptIn = params.string('mode')?.toLowerCase() === 'default_off';
    const ttls = ['ttl', 'default_in_redis_ttl', 'default_in_memory_ttl'].map((key) => params.number(key));
    const ttl = ttls.find((given) => given !== undefined) ?? DEFAULT_TTLS[type === 'local' ? 'local' : 'redis'];
    const types = params.take('supported_call_types');
    this.callTypes = types === undefined ? undefined : namesOf(types);
    this.ttl = isAsked && !isOptIn ? duration(ttl) : undefined;
    if (isAsked && isOptIn)
      notices.notApplied(litellm.at('cache'), 'with default_off a request cannot turn it on here');
    if (!/^(?:redis|local)/.test(type))
      notices.add(params.at('type'), `the cache is kept in Valkey or in memory, not in ${type}`);
    const model = ['redis', 'qdrant'].map((store) => params.string(`${store}_semantic_cache_embedding_model`));
    const threshold = params.number('similarity_threshold');
    const embedder = model.find((name) => name !== undefined && groups.find(name));
    if (type.endsWith('semantic') && embedder === undefined)
      notices.add(params.at('type'), 'only equal requests match, because nothing serves the embedding model');
    this.semantic = type.endsWith('semantic') && embedder ? { model: embedder, threshold } : undefined;
  }

  get settings(): Mapping {
    return { cache_ttl: this.callTypes === undefined ? this.ttl : undefined };
  }

  /** Returns a model's `cache`, if the global `cache_ttl` does not express it. */
  of({ deployments }: Group): Mapping | undefined {
    const { ttl, callTypes, semantic } = this;
    const mode = deployments[0]?.mode ?? '';
    const kind = mode === 'embedding' ? /embedding/ : mode === 'rerank' ? /rerank/ : /completion|responses/;
    if (ttl === undefined || (callTypes !== undefined && !callTypes.some((type) => kind.test(type)))) return undefined;
    if (semantic !== undefined && mode === 'chat') return { ttl, semantic };
    return callTypes && { ttl };
  }
}
