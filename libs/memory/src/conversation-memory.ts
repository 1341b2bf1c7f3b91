import { Injectable } from '@nestjs/common';
import { ConfigStore } from '@sluice/config';
import type { TenantMemory } from '@sluice/dialects';
import { FairCache, Valkey } from '@sluice/storage';
import type { RecordStore } from './record-store';
import { SharedMemory } from './shared-memory';

/** The provider and target that generated a response. */
export interface Issuer {
  readonly provider: string;
  /** The target's id. */
  readonly target: string;
}

/** The approximate bytes of one issuer entry. The default memory size therefore holds 200,000 of them. */
const ISSUER_SIZE = 167;
const SHARED_ISSUER_TTL_MS = 24 * 3_600_000;

/** The approximate memory that an entry uses besides its text. */
const ENTRY_OVERHEAD = 200;

/**
 * Keeps the state that one turn of a conversation leaves for the next, separately for each tenant. The state is stored
 * in this process, and also in Valkey if that is configured.
 */
@Injectable()
export class ConversationMemory {
  private readonly texts: FairCache<Buffer>;
  private readonly issuers: FairCache<Issuer>;
  private readonly sharedTexts: SharedMemory;
  private readonly sharedIssuers: SharedMemory;

  constructor(
    private readonly config: ConfigStore,
    private readonly valkey: Valkey,
  ) {
    const { memorySize } = config.current.settings;
    this.texts = new FairCache(memorySize, true);
    this.issuers = new FairCache(memorySize);
    this.sharedTexts = new SharedMemory(valkey, 'memory', memorySize);
    this.sharedIssuers = new SharedMemory(valkey, 'issuers', memorySize);
  }

  of(tenant: string): TenantMemory {
    return {
      recall: (keys) =>
        this.sharedTexts.complete(
          tenant,
          keys,
          keys.map((key) => this.texts.get(`${tenant} ${key}`)?.toString()),
        ),
      remember: (key, value) => this.remember(tenant, key, value),
    };
  }

  /** With Valkey, records are kept only there, because a process's own copy would outlive a deletion at another replica. */
  recordsOf(tenant: string): RecordStore {
    const { memorySize, memoryTtl } = this.config.current.settings;
    const maxSize = memoryTtl === 0 ? 0 : memorySize / 8;
    if (this.valkey.client !== undefined) return this.sharedTexts.recordsOf(tenant, maxSize, memoryTtl);
    return {
      maxSize,
      renewAfterMs: undefined,
      read: (keys) => Promise.resolve(keys.map((key) => this.texts.get(`${tenant} ${key}`)?.toString())),
      write: (key, text) => Promise.resolve(this.remember(tenant, key, text)),
      replace: (key, expected, text) => {
        const isUnchanged = this.texts.get(`${tenant} ${key}`)?.toString() === expected;
        if (isUnchanged) this.remember(tenant, key, text);
        return Promise.resolve(isUnchanged);
      },
      delete: (keys) => Promise.resolve(keys.forEach((key) => this.texts.delete(`${tenant} ${key}`))),
    };
  }

  noteIssuer(tenant: string, key: string, issuer: Issuer): void {
    if (this.issuers.get(`${tenant} ${key}`)?.target === issuer.target) return;
    // Copy the key, since it may be a string slice that keeps a whole response alive.
    this.issuers.set(tenant, Buffer.from(`${tenant} ${key}`).toString(), issuer, ISSUER_SIZE);
    this.sharedIssuers.put(tenant, key, JSON.stringify(issuer), SHARED_ISSUER_TTL_MS);
  }

  /** Returns the issuer of the first of these keys that is remembered. */
  async findIssuer(tenant: string, keys: readonly string[]): Promise<Issuer | undefined> {
    const own = keys.map((key) => JSON.stringify(this.issuers.get(`${tenant} ${key}`)) as string | undefined);
    const all = own[0] === undefined ? await this.sharedIssuers.complete(tenant, keys, own) : own;
    const found = all.find(Boolean);
    return found === undefined ? undefined : (JSON.parse(found) as Issuer);
  }

  private remember(tenant: string, key: string, value: string): void {
    const { memorySize, memoryTtl } = this.config.current.settings;
    // A single response must not evict all the other entries.
    if (memoryTtl === 0 || Buffer.byteLength(value) > memorySize / 8) return;
    this.sharedTexts.put(tenant, key, value, memoryTtl);
    // The buffer is unpooled, because a small one from Node's pool would keep a whole slab alive.
    const bytes = Buffer.allocUnsafeSlow(Buffer.byteLength(value));
    bytes.write(value);
    const name = `${tenant} ${key}`;
    this.texts.set(tenant, name, bytes, bytes.length + name.length + ENTRY_OVERHEAD, memoryTtl);
  }
}
