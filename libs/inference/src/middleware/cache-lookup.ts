import { CacheSlot, type Directives, type CacheHit } from '@sluice/cache';
import { ByteList, ENDPOINTS, GatewayError, NO_USAGE, totalTokens } from '@sluice/core';
import type { RunJob } from '@sluice/dialects';
import { Call } from '../call/call';
import type { ResponseBody } from '../call/call-response';

const NOT_CACHED = new GatewayError({
  kind: 'request',
  status: 504,
  code: 'not_cached',
  message: 'The request says "Cache-Control: only-if-cached", and the cache has no response for it.',
  final: true,
});

/** Looks up a call in the response cache. After a miss, the lookup records and stores the provider's response. */
export class CacheLookup {
  /** What the client has been sent so far. Absent once it is known that the response will not be stored. */
  private pieces: Buffer[] | undefined;
  private size = 0;

  constructor(
    private readonly call: Call,
    private readonly slot: CacheSlot | undefined,
    private readonly directives: Directives,
    private readonly maxSize: number,
    private readonly references: readonly string[],
    private readonly runJob: RunJob,
  ) {
    this.pieces = slot !== undefined && directives.stores ? [] : undefined;
  }

  /** Returns the cached response. After a miss, starts to record what the client is sent. */
  async find(): Promise<ResponseBody | undefined> {
    const { call } = this;
    const hit = await this.slot?.find();
    if (hit !== undefined) return this.replay(hit);
    if (this.directives.onlyIfCached) throw NOT_CACHED;
    call.response.observe((text) => this.pieces && this.keep(Buffer.from(text, 'latin1')));
    return undefined;
  }

  /** `dependencies` names what the entry must not outlive, besides the objects that the call refers to or creates. */
  async store(last: ResponseBody, dependencies: readonly string[]): Promise<void> {
    const { record } = this.call;
    const { servedBy } = this.call.response;
    const stream = typeof last === 'string';
    if (stream) this.keep(Buffer.from(last, 'latin1'));
    const pieces = stream ? this.pieces : last.length <= this.maxSize && this.pieces && last.pieces;
    if (!pieces || servedBy === undefined) return;
    if (
      ENDPOINTS[record.endpoint].hasTextResponse &&
      !(await this.runJob('hasOutput', ByteList.of(Buffer.concat(pieces)), stream))
    )
      return;
    const { provider, model, dropped } = servedBy;
    const { cost, usage } = record.attempts.at(-1) ?? {};
    // A response that one key's budget may have truncated is not cached, because it could be served to another key.
    if (
      servedBy.tokenCap !== undefined &&
      (!usage || usage.estimated || usage.output + usage.reasoning >= servedBy.tokenCap)
    )
      return;
    const ids = this.references.concat(record.details?.object?.id ?? [], dependencies);
    const objects = ids.length === 0 ? undefined : ids;
    await this.slot?.store(
      { storedAt: Date.now(), stream, provider, model, dropped, cost, tokens: totalTokens(usage), objects },
      pieces,
    );
  }

  /** If this call's client has left, one of the identical calls that are waiting for it goes to the provider instead. */
  close(): void {
    this.slot?.close(this.call.cancellation.reason?.kind === 'cancelled' ? 'abandoned' : 'unshareable');
  }

  private keep(bytes: Buffer): void {
    if ((this.size += bytes.length) <= this.maxSize && this.call.capacity.takeForResponse(bytes.length) === undefined)
      return void this.pieces?.push(bytes);
    this.pieces = undefined;
    this.slot?.close('unshareable');
  }

  private replay({ metadata, body, similarity }: CacheHit): ResponseBody {
    const { call } = this;
    const { record } = call;
    const { provider, model, dropped, cost } = metadata;
    const refusal = call.capacity.takeForResponse(body.length);
    if (refusal !== undefined) throw refusal;
    const relayed = ['age', `${Math.max(Math.floor((Date.now() - metadata.storedAt) / 1000), 0)}`];
    call.response.servedBy = {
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
      saved_tokens: metadata.tokens,
    });
    if (metadata.stream) record.firstTokenMs = performance.now() - call.deadlines.startedAt;
    return metadata.stream ? body.toString('latin1') : ByteList.of(body);
  }
}
