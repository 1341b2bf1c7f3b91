import { createHash } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { CacheConfig, SemanticConfig } from '@sluice/catalog';
import type { ByteList } from '@sluice/core';
import { findQuestion, replaceTexts } from '@sluice/dialects';
import type { Directives } from './directives';
import { pack, unpack, type Entry, type EntryFacts } from './entry';
import type { EntryStore } from './entry-store';
import { dot, type VectorIndex } from './semantic/vector-index';

export interface CacheRequest {
  readonly tenant: string;
  /** The configured model. */
  readonly model: string;
  readonly config: CacheConfig;
  /** All besides the body that the answer depends on. */
  readonly circumstances: string;
  readonly body: ByteList;
  readonly directives: Directives;
  /** How long it waits for an identical request before it makes a call of its own. */
  readonly maxWaitMs: number;
  /** Absent if it may be answered only by an exact match. */
  readonly embed: ((text: string, config: SemanticConfig) => Promise<readonly number[]>) | undefined;
  /** Whether any of these files or stored responses has been deleted. If it rejects, the entry is a miss. */
  isAnyDeleted(ids: readonly string[]): Promise<boolean>;
  /** Rejects if the request is given up meanwhile. */
  wait<T>(work: Promise<T>): Promise<T>;
}

export interface CacheHit extends Entry {
  /** If it was found by meaning. */
  readonly similarity?: number;
}

/** With `alone`, sharing would not help: the call failed, or its answer is too large. */
type Outcome = CacheHit | 'abandoned' | 'alone';

/** The entries that requests on this replica are making, by name. */
export type Flights = Map<string, Promise<Outcome>>;

export interface Shelves {
  readonly entries: EntryStore;
  readonly index: VectorIndex;
  readonly flights: Flights;
  quietly<T>(work: () => Promise<T> | T): Promise<T | undefined>;
}

/** How often a replica looks whether another has finished. */
const POLL_MS = 50;
/** A longer question may be cut short by an embedding model, and then only its start would be compared. */
const MAX_QUESTION_LENGTH = 8000;

/** One request's place in the cache. Call `find`, perhaps `store`, and always `close`. */
export class CacheSlot {
  private readonly name: string;
  private land: ((outcome: Outcome) => void) | undefined = undefined;
  private unlock: (() => void) | undefined = undefined;
  private meaning: { group: string; vector: Float32Array } | undefined = undefined;

  constructor(
    private readonly request: CacheRequest,
    private readonly prefix: string,
    private readonly shelves: Shelves,
  ) {
    this.name = this.nameOf(request.body);
  }

  /** It may wait for an identical request. After a miss, identical ones wait for this one. */
  async find(): Promise<CacheHit | undefined> {
    const { directives, maxWaitMs: patience } = this.request;
    const { flights } = this.shelves;
    if (directives.maxAge < 0) return undefined;
    const deadline = Date.now() + patience;
    for (;;) {
      const stored = await this.read(this.name);
      if (stored !== undefined || directives.onlyIfCached) return stored;
      const flight = flights.get(this.name);
      if (flight === undefined) break;
      const outcome = await this.waitUntil(flight, deadline);
      if (outcome !== 'abandoned') return outcome === 'alone' ? undefined : outcome;
    }
    flights.set(this.name, new Promise((resolve) => (this.land = resolve)));
    const hit = (await this.lock(deadline)) ?? (await this.findByMeaning());
    if (hit !== undefined) this.close(hit);
    return hit;
  }

  /** Resolves when the next request can find it. */
  async store(facts: EntryFacts, pieces: readonly Buffer[]): Promise<void> {
    const { shelves, meaning, name } = this;
    const { ttl } = this.request.config;
    const packed = pack(facts, pieces);
    await Promise.all([
      shelves.quietly(() => shelves.entries.set(name, packed, ttl)),
      meaning && this.briefly(() => shelves.index.add(meaning.group, meaning.vector, name, ttl)),
    ]);
    this.close(unpack(packed));
  }

  close(outcome: Outcome): void {
    if (this.land !== undefined) this.shelves.flights.delete(this.name);
    this.land?.(outcome);
    this.unlock?.();
    this.land = this.unlock = undefined;
  }

  private read(name: string): Promise<Entry | undefined> {
    return this.shelves.quietly(async () => {
      const packed = await this.shelves.entries.get(name);
      const entry = packed && unpack(packed);
      if (!entry || Date.now() - entry.facts.storedAt > this.request.directives.maxAge) return undefined;
      const { objects } = entry.facts;
      return objects !== undefined && (await this.request.isAnyDeleted(objects)) ? undefined : entry;
    });
  }

  /** Gives the entry, if another replica has made it meanwhile. */
  private async lock(deadline: number): Promise<Entry | undefined> {
    const { shelves, name } = this;
    for (;;) {
      const tried = await shelves.quietly(async () => ({ unlock: await shelves.entries.lock(name) }));
      this.unlock = tried?.unlock;
      const entry = tried && (await this.read(name));
      if (tried === undefined || (entry ?? tried.unlock) !== undefined || Date.now() >= deadline) return entry;
      await this.request.wait(sleep(POLL_MS));
    }
  }

  private async findByMeaning(): Promise<CacheHit | undefined> {
    const { request, shelves } = this;
    const {
      embed,
      config: { semantic },
    } = request;
    const question = semantic && embed && findQuestion(request.body.join());
    if (!semantic || !embed || !question || question.text.length > MAX_QUESTION_LENGTH) return undefined;
    const vector = await request.wait(shelves.quietly(async () => unit(await embed(question.text, semantic))));
    if (vector === undefined) return undefined;
    const rest = replaceTexts(
      request.body.join(),
      question.places.map((place) => [place, '""']),
    );
    const { group } = (this.meaning = { group: this.nameOf(rest, semantic.model), vector });
    for (const { name, similarity } of (await this.briefly(() => shelves.index.nearest(group, vector))) ?? []) {
      // Rounded, so that the same vector passes a threshold of 1.
      const rounded = Math.round(similarity * 1e4) / 1e4;
      const entry = rounded >= semantic.threshold ? await this.read(name) : undefined;
      if (entry !== undefined) return { ...entry, similarity: rounded };
    }
    return undefined;
  }

  private async briefly<T>(work: () => Promise<T>): Promise<T | undefined> {
    const result = await orAfter(this.request.config.semantic?.timeout ?? 0, this.shelves.quietly(work));
    return result === 'alone' ? undefined : result;
  }

  private waitUntil(flight: Promise<Outcome>, deadline: number): Promise<Outcome> {
    return this.request.wait(orAfter(deadline - Date.now(), flight));
  }

  private nameOf(body: ByteList, embeddingModel = ''): string {
    const { tenant, circumstances } = this.request;
    const digest = createHash('sha256').update(JSON.stringify([tenant, circumstances, embeddingModel]));
    for (const piece of body.pieces) digest.update(piece);
    return this.prefix + digest.digest('hex');
  }
}

function orAfter<T>(ms: number, work: Promise<T>): Promise<T | 'alone'> {
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, Math.max(ms, 0), 'alone');
    void work.then((result) => (clearTimeout(timer), resolve(result)));
  });
}

function unit(values: readonly number[]): Float32Array {
  const vector = Float32Array.from(values);
  const length = Math.sqrt(dot(vector, vector));
  if (!(length > 0 && length < Infinity)) throw new Error('The embedding has no direction.');
  return vector.map((value) => value / length);
}
