import { Injectable } from '@nestjs/common';
import { AccountStore } from '@sluice/accounts';
import { entryKey } from '@sluice/catalog';
import { conflict, notFound } from '@sluice/core';
import { Encryption } from '@sluice/encryption';
import { Database } from '@sluice/storage';
import { CatalogEditor, type CatalogChange } from './catalog-editor';
import type { EntryChange } from './diff';
import { KEPT_VERSIONS } from './drafts';
import { EntriesRepository } from './entries.repository';
import { EntryCodec } from './entry-codec';
import { StoredCatalog } from './stored-catalog';
import { VersionsRepository, type VersionRow } from './versions.repository';

export interface CatalogVersion extends Omit<VersionRow, 'changes'> {
  readonly changes: readonly EntryChange[];
}

/** The earlier versions of the stored catalog. */
@Injectable()
export class CatalogHistory {
  constructor(
    private readonly database: Database,
    private readonly store: AccountStore,
    private readonly stored: StoredCatalog,
    private readonly editor: CatalogEditor,
    private readonly codec: EntryCodec,
    private readonly encryption: Encryption,
  ) {}

  /** Returns the versions up to `newest`, newest first. */
  async list(newest: number, limit: number): Promise<CatalogVersion[]> {
    const rows = await this.database.report((session) => new VersionsRepository(session).list(newest, limit));
    return rows.map((row) => ({ ...row, changes: JSON.parse(row.changes) as EntryChange[] }));
  }

  /** Makes a new version that has the entries of an earlier one. Drains stay as they are, since an incident may need them. */
  rollBack(
    actor: string,
    version: number,
    options: { isDryRun?: boolean; ifVersion?: number },
  ): Promise<CatalogChange> {
    const action = `rollback to ${version}`;
    return this.editor.change(actor, { action, isDryRun: options.isDryRun }, async (draft, { session }) => {
      if (version > draft.version || version <= draft.version - KEPT_VERSIONS)
        throw notFound(
          'version',
          `${version}`,
          ` The newest is ${draft.version}, and the last ${KEPT_VERSIONS} are kept.`,
        );
      if (draft.version !== (options.ifVersion ?? draft.version))
        throw conflict('version_conflict', 'Someone else has changed the catalog since you read it. Read it again.');
      for (const [key, { kind }] of draft.entries) if (kind !== 'drain') draft.entries.delete(key);
      for (const row of await new EntriesRepository(session).at(version))
        if (row.kind !== 'drain') draft.entries.set(entryKey(row), this.codec.toEntry(row));
    });
  }

  /** Returns the id of the key that encrypted each stored credential, in every kept version. */
  async keyIds(): Promise<string[]> {
    const rows = await this.database.report((session) => new EntriesRepository(session).withCredentials());
    return rows.map(({ credentials }) => Encryption.keyIdOf(credentials as string));
  }

  /** Encrypts the credentials of every kept version with the current key, except those that cannot be decrypted. */
  async reencrypt(actor: string): Promise<void> {
    await this.store.transaction(actor, async (transaction) => {
      const { session, time } = transaction;
      const { keyId } = this.encryption;
      let count = 0;
      for (const row of await new EntriesRepository(session).withCredentials()) {
        const entry = this.codec.toEntry(row);
        if (entry.unreadable !== undefined || Encryption.keyIdOf(row.credentials as string) === keyId) continue;
        await EntriesRepository.setCredentials(session, this.codec.toRow(entry, row.version));
        count++;
      }
      if (count === 0) return;
      // The new version makes each replica replace the copy in its data folder, which the old key encrypted.
      const version = (await new VersionsRepository(session).head()).version + 1;
      await VersionsRepository.insert(session, { version, time, actor, action: 'encryption.rotate', changes: '[]' });
      await transaction.audit('encryption', null, {
        action: 'encryption.rotate',
        changes: { key: { from: null, to: keyId } },
      });
    });
    await this.stored.refresh();
  }
}
