import { Injectable } from '@nestjs/common';
import { AccountStore, type AccountTransaction } from '@sluice/accounts';
import { Configuration, type MergedCatalog } from '@sluice/catalog';
import { CatalogDraft } from './catalog-draft';
import { diff, type EntryChange } from './diff';
import { openDraft, save, validate } from './drafts';
import type { Entry } from './entry';
import { EntryCodec } from './entry-codec';
import { ProviderUses } from './provider-uses';
import { StoredCatalog } from './stored-catalog';

export interface CatalogChange {
  /** The catalog's version afterwards. It is the old one if nothing changed, or in a dry run. */
  readonly version: number;
  readonly changes: readonly EntryChange[];
}

export interface ChangeOptions {
  /** What the history calls the change, such as `model.update`. */
  readonly action: string;
  /** If true, the change is validated and not saved. */
  readonly isDryRun?: boolean;
}

type Edit = (draft: CatalogDraft, transaction: AccountTransaction) => unknown;

/** Makes each change to the stored catalog as one validated, audited version. It checks no roles. */
@Injectable()
export class CatalogEditor {
  constructor(
    private readonly store: AccountStore,
    private readonly configuration: Configuration,
    private readonly stored: StoredCatalog,
    private readonly codec: EntryCodec,
    private readonly uses: ProviderUses,
  ) {}

  /** Runs `edit` on a draft, with no other change running. The change is in effect on this replica on return. */
  async change(actor: string, options: ChangeOptions, edit: Edit): Promise<CatalogChange> {
    const change = await this.store.transaction(actor, async (transaction) => {
      const draft = await openDraft(this.codec, transaction.session, this.configuration.current);
      const { version } = draft;
      const before = new Map(draft.entries);
      await edit(draft, transaction);
      const changes = diff(before, draft.entries);
      if (changes.length === 0) return { version, changes };
      await this.check(transaction, [...before.values()], draft, changes);
      if (options.isDryRun) return { version, changes };
      await save(this.codec, transaction, { actor, action: options.action }, draft, changes);
      return { version: version + 1, changes };
    });
    await this.stored.sync().catch(() => undefined);
    return change;
  }

  /** Returns the catalog that an edit would give, without the database. Throws as `change` would for an invalid entry. */
  preview(edit: (draft: CatalogDraft) => void): MergedCatalog {
    const entries = this.stored.list();
    const draft = new CatalogDraft(entries, this.stored.version, this.configuration.current.catalog);
    const before = new Map(draft.entries);
    edit(draft);
    return validate(this.configuration.current, entries, draft, diff(before, draft.entries));
  }

  private async check(
    transaction: AccountTransaction,
    before: readonly Entry[],
    draft: CatalogDraft,
    changes: readonly EntryChange[],
  ): Promise<void> {
    // An operator must be able to drain a target whatever state the rest is in.
    if (changes.every(({ kind }) => kind === 'drain')) return;
    validate(this.configuration.current, before, draft, changes);
    for (const { kind, name, change } of changes)
      if (kind === 'provider' && change === 'delete' && !draft.isDeclared(kind, name))
        await this.uses.checkUnused(transaction, name);
  }
}
