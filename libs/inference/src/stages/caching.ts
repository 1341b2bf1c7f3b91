import { hash } from 'node:crypto';
import { performance } from 'node:perf_hooks';
import { Injectable } from '@nestjs/common';
import { ResponseCache, readDirectives, type Directives, type Hit, type Slot } from '@sluice/cache';
import type { ModelConfig } from '@sluice/config';
import { ByteList, GatewayError, NO_USAGE, header, totalTokens, type Endpoint } from '@sluice/core';
import { findReferences } from '@sluice/dialects';
import type { Guard } from '@sluice/guardrails';
import { tapped } from '@sluice/streaming';
import { Objects } from '@sluice/usage';
import type { Exchange } from '../exchange';
import type { Answer, Work } from '../work';
import { OwnCalls } from './own-calls';

const CONVERSATIONS: readonly Endpoint[] = ['chat', 'responses', 'messages'];
const CACHED: readonly Endpoint[] = [...CONVERSATIONS, 'embeddings', 'completions', 'moderations', 'rerank'];

/** Part of every entry's name. Raise it when entries that are in Valkey already must not be served. */
const ENTRY_FORMAT = 2;

/** Finding the question in a body with more JSON values would hold up other requests, so it gets only an exact match. */
const MAX_SEMANTIC_VALUES = 20_000;

/** Any of these may reach a provider. */
const SHAPING_HEADERS = /^(?:anthropic-|openai-beta|x-codex-|x-openai-)/;

const NOT_CACHED = new GatewayError({
  kind: 'request',
  status: 504,
  code: 'not_cached',
  message: 'The request says "Cache-Control: only-if-cached", and the cache has no answer to it.',
  final: true,
});

/** Decides what the cache is asked about a request. */
@Injectable()
export class Caching {
  private readonly fingerprints = new WeakMap<ModelConfig, string>();

  constructor(
    private readonly cache: ResponseCache,
    private readonly ownCalls: OwnCalls,
    private readonly objects: Objects,
  ) {}

  open(exchange: Exchange, { request, route, text }: Work, guard: Guard | undefined): Visit | undefined {
    const { record, incoming, caller, settings } = exchange;
    const { cache: config, name: model } = route.config;
    // Each of these changes something at the provider.
    const hasEffects = request.isJob === true || request.state?.param === 'conversation';
    if (config === undefined || text === undefined || hasEffects || !CACHED.includes(record.endpoint)) return undefined;
    record.note({ cache: 'miss' });
    const directives = readDirectives(header(incoming.headers, 'cache-control'));
    const headers = Object.entries(incoming.headers)
      .filter(([name]) => SHAPING_HEADERS.test(name))
      .sort();
    const guardrails = guard?.guardrails.map(({ fingerprint }) => fingerprint);
    const slot = this.cache.open({
      tenant: caller.tenant,
      model,
      config,
      circumstances: JSON.stringify([
        ENTRY_FORMAT,
        record.endpoint,
        this.fingerprint(route.config),
        guardrails,
        headers,
      ]),
      body: text.body,
      directives,
      patience: settings.requestTimeout / 2,
      embed:
        CONVERSATIONS.includes(record.endpoint) && (request.body?.values ?? 0) <= MAX_SEMANTIC_VALUES
          ? (question, semantic) => this.ownCalls.embed(exchange, semantic.model, question, semantic.timeout)
          : undefined,
      isAnyDeleted: (ids) => this.objects.isAnyDeleted(ids, caller.tenant),
      wait: (work) => exchange.until(work),
    });
    const references = request.namesObjects ? findReferences(text.body.join()) : [];
    return new Visit(exchange, slot, directives, this.cache.maxEntrySize, references);
  }

  /** A name that has come to lead elsewhere must not get the old answers. */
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

/** One request's dealings with the cache. */
export class Visit {
  /** What its client has been sent. Absent once it is known that the answer will not be stored. */
  private pieces: Buffer[] | undefined;
  private size = 0;

  constructor(
    private readonly exchange: Exchange,
    private readonly slot: Slot | undefined,
    private readonly directives: Directives,
    private readonly maxSize: number,
    private readonly references: readonly string[],
  ) {
    this.pieces = slot !== undefined && directives.stores ? [] : undefined;
  }

  /** After a miss, it listens to what the client is sent. */
  async find(): Promise<Answer | undefined> {
    const { exchange } = this;
    const hit = await this.slot?.find();
    if (hit !== undefined) return this.replay(hit);
    if (this.directives.onlyIfCached) throw NOT_CACHED;
    exchange.outlet = tapped(exchange.outlet, (text) => this.pieces && this.keep(Buffer.from(text, 'latin1')));
    return undefined;
  }

  async store(last: Answer): Promise<void> {
    const { record, served } = this.exchange;
    const stream = typeof last === 'string';
    if (stream) this.keep(Buffer.from(last, 'latin1'));
    const pieces = stream ? this.pieces : last.length <= this.maxSize && this.pieces && last.pieces;
    if (!pieces || served === undefined) return;
    const { provider, model, dropped } = served;
    const { cost, usage } = record.attempts.at(-1) ?? {};
    // A response that one key's budget may have cut short is not what another key asked for.
    if (
      served.tokenCap !== undefined &&
      (!usage || usage.estimated || usage.output + usage.reasoning >= served.tokenCap)
    )
      return;
    const ids = this.references.concat(record.details?.object?.id ?? []);
    const objects = ids.length === 0 ? undefined : ids;
    await this.slot?.store(
      { storedAt: Date.now(), stream, provider, model, dropped, cost, tokens: totalTokens(usage), objects },
      pieces,
    );
  }

  /** If this client has left, one of those that wait takes over. */
  close(): void {
    this.slot?.close(this.exchange.aborted?.kind === 'cancelled' ? 'abandoned' : 'alone');
  }

  private keep(bytes: Buffer): void {
    if ((this.size += bytes.length) <= this.maxSize && this.exchange.claim.takeForAnswer(bytes.length) === undefined)
      return void this.pieces?.push(bytes);
    this.pieces = undefined;
    this.slot?.close('alone');
  }

  private replay({ facts, body, similarity }: Hit): Answer {
    const { exchange } = this;
    const { record } = exchange;
    const { provider, model, dropped, cost } = facts;
    const refusal = exchange.claim.takeForAnswer(body.length);
    if (refusal !== undefined) throw refusal;
    const relayed = ['age', `${Math.max(Math.floor((Date.now() - facts.storedAt) / 1000), 0)}`];
    exchange.served = {
      provider,
      model,
      dropped,
      tokenCap: undefined,
      attempts: 0,
      providerRequestId: undefined,
      relayed,
    };
    record.usage = NO_USAGE;
    record.cost = 0;
    record.note({
      cache: 'hit',
      cache_similarity: similarity,
      saved_usd: cost === undefined ? null : cost / 1e9,
      saved_tokens: facts.tokens,
    });
    if (facts.stream) record.firstTokenMs = performance.now() - exchange.startedAt;
    return facts.stream ? body.toString('latin1') : ByteList.of(body);
  }
}
