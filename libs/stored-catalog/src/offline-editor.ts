import type { AccountTransaction, QueryRunner } from '@sluice/accounts';
import type { Fields, LoadedConfiguration } from '@sluice/catalog';
import { ConfigStore } from '@sluice/config';
import { conflict } from '@sluice/core';
import { Encryption } from '@sluice/encryption';
import type { CatalogDraft } from './catalog-draft';
import { credentialsOf } from './credentials';
import { diff } from './diff';
import { openDraft, save, validate } from './drafts';
import { EntriesRepository } from './entries.repository';
import { EntryCodec } from './entry-codec';

/** Changes the stored catalog from a command that runs outside a gateway. It does not know what uses a provider. */
export class OfflineEditor {
  private readonly encryption: Encryption;

  constructor(private readonly loaded: LoadedConfiguration) {
    this.encryption = new Encryption(new ConfigStore(loaded.config));
  }

  /** Returns the annotations that models have had in the kept versions. */
  async pastAnnotations(reader: QueryRunner): Promise<Fields[]> {
    const rows = await new EntriesRepository(reader).modelAnnotations();
    return rows.map(({ annotations }) => JSON.parse(annotations) as Fields);
  }

  /** Makes one validated version. Without a transaction, it only validates. `edit` must not delete a provider. */
  async change(
    reader: QueryRunner,
    transaction: AccountTransaction | undefined,
    origin: { actor: string; action: string },
    edit: (draft: CatalogDraft) => void,
  ): Promise<void> {
    const codec = new EntryCodec(this.encryption);
    const draft = await openDraft(codec, reader, this.loaded);
    const before = new Map(draft.entries);
    edit(draft);
    const changes = diff(before, draft.entries);
    if (changes.length === 0) return;
    validate(this.loaded, [...before.values()], draft, changes);
    if (changes.some(({ kind, name }) => credentialsOf(kind, draft.find(kind, name)?.fields ?? {}).size > 0))
      this.checkKey();
    if (transaction !== undefined) await save(codec, transaction, origin, draft, changes);
  }

  /** A key that this command generated would reach only a gateway that has the same data folder. */
  private checkKey(): void {
    const { production, postgres, settings } = this.loaded.config;
    const key = production ? settings.encryptionKey : this.encryption.keyId;
    if (key === undefined && (production || postgres !== undefined))
      throw conflict(
        'encryption_key_required',
        'Storing a credential needs SLUICE_ENCRYPTION_KEY, with the same value as the gateways have.',
      );
  }
}
