import { hash } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { ResponseCache, readDirectives } from '@sluice/cache';
import type { CacheConfig, ModelConfig } from '@sluice/catalog';
import { ByteList, header, type EndpointSpec } from '@sluice/core';
import { ProviderObjects } from '@sluice/provider-objects';
import type { Call } from '../call/call';
import type { ResponseBody } from '../call/call-response';
import { InternalCalls } from '../call/internal-calls';
import type { RoutedRequest } from '../call/routed-request';
import { ResponseHistory } from '../history/response-history';
import { CodecThread } from '../thread/codec-thread';
import { CacheLookup } from './cache-lookup';
import type { Middleware, Next } from './middleware';

/** This number is part of every cache key. Raise it when the entries already in Valkey must not be served. */
const ENTRY_FORMAT = 3;

/** Marks the id of a response in the gateway's history, among the objects that a cache entry depends on. */
const KEPT = 'kept ';

/**
 * A body with more JSON values than this gets only exact matching, because finding its question would block other
 * requests.
 */
const MAX_SEMANTIC_VALUES = 20_000;

/** Headers that may reach a provider and change its response, and so are part of the cache key. */
const KEYED_HEADERS = /^(?:anthropic-|openai-beta|x-codex-|x-openai-|x-sluice-(?:allow-fields|repair-history))/;

/** Responds from the cache if it can, and otherwise stores the provider's response. */
@Injectable()
export class CacheMiddleware implements Middleware {
  private readonly fingerprints = new WeakMap<ModelConfig, string>();

  constructor(
    private readonly cache: ResponseCache,
    private readonly internalCalls: InternalCalls,
    private readonly objects: ProviderObjects,
    private readonly thread: CodecThread,
    private readonly history: ResponseHistory,
  ) {}

  servesEndpoint({ isCacheable }: EndpointSpec): boolean {
    return isCacheable;
  }

  appliesTo(_call: Call, { request, route, json }: RoutedRequest): boolean {
    // A job, or a turn of a stored conversation, changes stored state and must reach the provider.
    return (
      route.config.cache !== undefined &&
      json !== undefined &&
      !request.isJob &&
      request.history?.conversationId === undefined
    );
  }

  async handle(call: Call, routed: RoutedRequest, next: Next): Promise<ResponseBody> {
    const lookup = this.open(call, routed);
    try {
      const cached = await lookup.find();
      if (cached !== undefined) return cached;
      const body = await next(routed);
      const keptId = this.history.keptId(call);
      await lookup.store(body, keptId === undefined ? [] : [KEPT + keptId]);
      return body;
    } finally {
      lookup.close();
    }
  }

  private open(call: Call, routed: RoutedRequest): CacheLookup {
    const { request, route, json, requestGuardrails, referencedIds = [] } = routed;
    const { record, principal, settings } = call;
    record.note({ cache: 'miss' });
    const directives = readDirectives(header(call.request.headers, 'cache-control'));
    const headers = Object.entries(call.request.headers)
      .filter(([name]) => KEYED_HEADERS.test(name))
      .sort();
    const guardrails = requestGuardrails?.guardrails.map(({ fingerprint }) => fingerprint);
    const runJob = this.thread.jobsFor(call);
    const slot = this.cache.open({
      tenant: principal.ownerId,
      model: route.config.name,
      config: route.config.cache as CacheConfig,
      varyKey: JSON.stringify([ENTRY_FORMAT, record.endpoint, this.fingerprint(route.config), guardrails, headers]),
      body: json?.body as ByteList,
      directives,
      maxWaitMs: settings.requestTimeout / 2,
      // The id of a similar request's response would continue that request's conversation.
      embed:
        call.endpoint.isConversation &&
        !this.history.keeps(call, routed) &&
        (request.body?.values ?? 0) <= MAX_SEMANTIC_VALUES
          ? (question, semantic) => this.internalCalls.embed(call, semantic.model, question, semantic.timeout)
          : undefined,
      isAnyDeleted: (ids) => this.isAnyGone(call, ids),
      wait: (work) => call.race(work),
      runJob,
    });
    return new CacheLookup(call, slot, directives, this.cache.maxEntrySize, referencedIds, runJob);
  }

  private async isAnyGone(call: Call, ids: readonly string[]): Promise<boolean> {
    const keptId = ids.find((id) => id.startsWith(KEPT))?.slice(KEPT.length);
    if (keptId !== undefined && !(await this.history.turnsOf(call).has(keptId))) return true;
    const stored = ids.filter((id) => !id.startsWith(KEPT));
    return stored.length > 0 && this.objects.isAnyDeleted(stored, call.principal.ownerId);
  }

  /** Hashes a model's targets, so that a model whose targets have changed does not get the old responses. */
  private fingerprint(config: ModelConfig): string {
    const known = this.fingerprints.get(config);
    if (known !== undefined) return known;
    const targets = config.targets.map(({ provider: { name, baseUrl }, model, rules, edits, safety, extraBody }) => [
      name,
      baseUrl,
      model,
      rules,
      edits,
      safety,
      extraBody,
    ]);
    const all = [targets, config.fallbacks, config.contextOverflowFallbacks, config.contentFilterFallbacks];
    const fingerprint = hash(
      'sha256',
      JSON.stringify(all, (_key, value: unknown) => (value instanceof Map ? [...value] : value)),
    );
    this.fingerprints.set(config, fingerprint);
    return fingerprint;
  }
}
