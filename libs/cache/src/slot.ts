import { createHash } from 'node:crypto';
import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import type { CacheConfig, SemanticConfig } from '@sluice/catalog';
import type { ByteList } from '@sluice/core';
import { replaceTexts, type RunJob } from '@sluice/dialects';
import type { Directives } from './directives';
import { pack, unpack, type Entry, type EntryMetadata } from './entry';
import type { EntryStore } from './entry-store';
import { dot, type VectorIndex } from './semantic/vector-index';

export interface CacheRequest {
  readonly tenant: string;
  /** The configured model. */
  readonly model: string;
  readonly config: CacheConfig;
  /** Everything besides the body that the response depends on. */
  readonly varyKey: string;
  readonly body: ByteList;
  readonly directives: Directives;
  /** How long the request waits for an identical one before it calls a provider itself. */
  readonly maxWaitMs: number;
  /** Embeds a question for the semantic cache. Absent if only an exact match may be served. */
  readonly embed: ((text: string, config: SemanticConfig) => Promise<readonly number[]>) | undefined;
  /** Checks whether any of these files or stored responses has been deleted. A rejection makes the entry a miss. */
  isAnyDeleted(ids: readonly string[]): Promise<boolean>;
  /** Waits for `work`, and rejects if the request is aborted meanwhile. */
  wait<T>(work: Promise<T>): Promise<T>;
  readonly runJob: RunJob;
}

export interface CacheHit extends Entry {
  /** The similarity of the questions, for a semantic hit. */
  readonly similarity?: number;
}

/**
 * What a request passes to the identical requests that wait for it. After `abandoned`, one of them takes over. After
 * `unshareable`, each calls a provider itself, because the call failed or its response is too large to share.
 */
type Outcome = CacheHit | 'abandoned' | 'unshareable';

/** The entries that requests on this replica are generating, by name. */
export type PendingEntries = Map<string, Promise<Outcome>>;

export interface CacheBackend {
  readonly entries: EntryStore;
  readonly index: VectorIndex;
  readonly pending: PendingEntries;
  tryOrMiss<T>(work: () => Promise<T> | T): Promise<T | undefined>;
}

/** How often a replica checks whether another replica has finished generating an entry. */
const POLL_MS = 50;
/** The number of bytes to hash between two turns of the event loop. */
const HASH_STEP = 4 * 2 ** 20;
/** An embedding model may truncate a longer question, and then only its start would be compared. */
const MAX_QUESTION_LENGTH = 8000;

/** A request's access to its cache entry. Call `find`, then optionally `store`, and always `close`. */
export class CacheSlot {
  /** Set by `find`. */
  private name = '';
  private resolvePending: ((outcome: Outcome) => void) | undefined = undefined;
  private unlock: (() => void) | undefined = undefined;
  private embedding: { group: string; vector: Float32Array } | undefined = undefined;

  constructor(
    private readonly request: CacheRequest,
    private readonly prefix: string,
    private readonly backend: CacheBackend,
  ) {}

  /**
   * Looks up the response, and may wait for an identical request. After a miss, identical requests wait for this one.
   */
  async find(): Promise<CacheHit | undefined> {
    const { directives, maxWaitMs } = this.request;
    const { pending } = this.backend;
    this.name = await this.nameOf(this.request.body);
    if (directives.maxAge < 0) return undefined;
    const deadline = Date.now() + maxWaitMs;
    for (;;) {
      const stored = await this.read(this.name);
      if (stored !== undefined || directives.onlyIfCached) return stored;
      const pendingEntry = pending.get(this.name);
      if (pendingEntry === undefined) break;
      const outcome = await this.request.wait(within(deadline - Date.now(), pendingEntry));
      if (outcome !== 'abandoned') return outcome === 'unshareable' ? undefined : outcome;
    }
    pending.set(this.name, new Promise((resolve) => (this.resolvePending = resolve)));
    const hit = (await this.lock(deadline)) ?? (await this.findSemantic());
    if (hit !== undefined) this.close(hit);
    return hit;
  }

  /** Stores the response, and resolves when the next request can find it. */
  async store(metadata: EntryMetadata, pieces: readonly Buffer[]): Promise<void> {
    const { backend, embedding, name } = this;
    const { ttl } = this.request.config;
    const packed = pack(metadata, pieces);
    await Promise.all([
      backend.tryOrMiss(() => backend.entries.set(name, packed, ttl)),
      embedding && this.withSemanticTimeout(() => backend.index.add(embedding.group, embedding.vector, name, ttl)),
    ]);
    this.close(unpack(packed));
  }

  close(outcome: Outcome): void {
    if (this.resolvePending !== undefined) this.backend.pending.delete(this.name);
    this.resolvePending?.(outcome);
    this.unlock?.();
    this.resolvePending = this.unlock = undefined;
  }

  private read(name: string): Promise<Entry | undefined> {
    return this.backend.tryOrMiss(async () => {
      const packed = await this.backend.entries.get(name);
      const entry = packed && unpack(packed);
      if (!entry || Date.now() - entry.metadata.storedAt > this.request.directives.maxAge) return undefined;
      const { objects } = entry.metadata;
      return objects !== undefined && (await this.request.isAnyDeleted(objects)) ? undefined : entry;
    });
  }

  /** Waits for the entry's lock. Returns the entry if another replica has stored it meanwhile. */
  private async lock(deadline: number): Promise<Entry | undefined> {
    const { backend, name } = this;
    for (;;) {
      const tried = await backend.tryOrMiss(async () => ({ unlock: await backend.entries.lock(name) }));
      this.unlock = tried?.unlock;
      const entry = tried && (await this.read(name));
      if (tried === undefined || (entry ?? tried.unlock) !== undefined || Date.now() >= deadline) return entry;
      await this.request.wait(sleep(POLL_MS));
    }
  }

  private async findSemantic(): Promise<CacheHit | undefined> {
    const { request, backend } = this;
    const {
      embed,
      config: { semantic },
    } = request;
    const question = semantic && embed && (await request.runJob('findQuestion', request.body));
    if (!semantic || !embed || !question || question.text.length > MAX_QUESTION_LENGTH) return undefined;
    const vector = await request.wait(
      backend.tryOrMiss(async () => toUnitVector(await embed(question.text, semantic))),
    );
    if (vector === undefined) return undefined;
    const rest = replaceTexts(
      request.body.join(),
      question.locations.map((location) => [location, '""']),
    );
    const { group } = (this.embedding = { group: await this.nameOf(rest, semantic.model), vector });
    for (const { name, similarity } of (await this.withSemanticTimeout(() => backend.index.nearest(group, vector))) ??
      []) {
      // The similarity is rounded so that an identical vector passes a threshold of 1.
      const rounded = Math.round(similarity * 1e4) / 1e4;
      const entry = rounded >= semantic.threshold ? await this.read(name) : undefined;
      if (entry !== undefined) return { ...entry, similarity: rounded };
    }
    return undefined;
  }

  private withSemanticTimeout<T>(work: () => Promise<T>): Promise<T | undefined> {
    return within(this.request.config.semantic?.timeout ?? 0, this.backend.tryOrMiss(work));
  }

  private async nameOf(body: ByteList, embeddingModel = ''): Promise<string> {
    const { tenant, varyKey } = this.request;
    const digest = createHash('sha256').update(JSON.stringify([tenant, varyKey, embeddingModel]));
    let hashed = 0;
    for (const piece of body.pieces) {
      for (let at = 0; at < piece.length; at += HASH_STEP) {
        const part = piece.subarray(at, at + HASH_STEP);
        digest.update(part);
        if ((hashed += part.length) < HASH_STEP) continue;
        hashed = 0;
        await this.request.wait(nextTurn());
      }
    }
    return this.prefix + digest.digest('hex');
  }
}

/** Resolves as `work` does, or to `undefined` after `ms`. `work` must not reject. */
function within<T>(ms: number, work: Promise<T>): Promise<T | undefined> {
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, Math.max(ms, 0), undefined);
    void work.then((result) => (clearTimeout(timer), resolve(result)));
  });
}

function toUnitVector(values: readonly number[]): Float32Array {
  const vector = Float32Array.from(values);
  const length = Math.sqrt(dot(vector, vector));
  if (!(length > 0 && length < Infinity)) throw new Error('The embedding has no direction.');
  return vector.map((value) => value / length);
}
