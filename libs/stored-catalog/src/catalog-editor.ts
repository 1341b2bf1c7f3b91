import { Injectable } from '@nestjs/common';
import { AccountStore, type AccountTransaction } from '@sluice/accounts';
import { Configuration, describeProblems, entryKey, newProblems, type MergedCatalog } from '@sluice/catalog';
import { formatPath } from '@sluice/config';
import { conflict, invalidRequest } from '@sluice/core';
import { CatalogDraft } from './catalog-draft';
import { diff, type EntryChange } from './diff';
import { EntriesRepository } from './entries.repository';
import type { Entry } from './entry';
import { EntryCodec } from './entry-codec';
import { ProviderUses } from './provider-uses';
import { StoredCatalog } from './stored-catalog';
import { VersionsRepository } from './versions.repository';

/** Every replica validates all entries after each change. */
const MAX_ENTRIES = 5000;
export const KEPT_VERSIONS = 1000;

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
      const { version } = await new VersionsRepository(transaction.session).head();
      const entries = (await new EntriesRepository(transaction.session).at(version)).map((row) =>
        this.codec.toEntry(row),
      );
      const draft = new CatalogDraft(entries, version, this.configuration.current.catalog);
      const before = new Map(draft.entries);
      await edit(draft, transaction);
      const changes = diff(before, draft.entries);
      if (changes.length === 0) return { version, changes };
      await this.check(transaction, entries, draft, changes);
      if (options.isDryRun) return { version, changes };
      await this.save(transaction, { actor, action: options.action }, draft, changes);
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
    return this.validate(entries, draft, diff(before, draft.entries));
  }

  private async check(
    transaction: AccountTransaction,
    before: readonly Entry[],
    draft: CatalogDraft,
    changes: readonly EntryChange[],
  ): Promise<void> {
    // An operator must be able to drain a target whatever state the rest is in.
    if (changes.every(({ kind }) => kind === 'drain')) return;
    if (draft.entries.size > Math.max(MAX_ENTRIES, before.length))
      throw conflict('too_many_entries', `The limit is ${MAX_ENTRIES} stored providers and models together.`);
    this.validate(before, draft, changes);
    for (const { kind, name, change } of changes)
      if (kind === 'provider' && change === 'delete' && !draft.isDeclared(kind, name))
        await this.uses.checkUnused(transaction, name);
  }

  /** Problems that other entries had already do not prevent a change, so that they can be mended one at a time. */
  private validate(before: readonly Entry[], draft: CatalogDraft, changes: readonly EntryChange[]): MergedCatalog {
    const { merge } = this.configuration.current;
    const merged = merge([...draft.entries.values()]);
    for (const key of changes.map(entryKey)) {
      const problems = merged.problems.get(key);
      if (problems === undefined) continue;
      const param = formatPath(problems[0]?.path ?? []) || undefined;
      throw invalidRequest('invalid_value', `The ${key} is not valid: ${describeProblems(problems)}.`, param);
    }
    const [broken] = merged.problems.size === 0 ? [] : newProblems(merge(before), merged);
    if (broken !== undefined) throw conflict('in_use', `This change would break the ${broken}.`);
    return merged;
  }

  private async save(
    transaction: AccountTransaction,
    { actor, action }: { actor: string; action: string },
    draft: CatalogDraft,
    changes: readonly EntryChange[],
  ): Promise<void> {
    const { session, time } = transaction;
    const version = draft.version + 1;
    for (const { kind, name, change, fields } of changes) {
      const entry = draft.find(kind, name);
      await EntriesRepository.retire(session, kind, name, version);
      if (entry !== undefined) await EntriesRepository.insert(session, this.codec.toRow(entry, version));
      await transaction.audit(name, null, {
        action: `${kind === 'drain' ? kind : `stored_${kind}`}.${change}`,
        changes: fields,
      });
    }
    await VersionsRepository.insert(session, { version, time, actor, action, changes: JSON.stringify(changes) });
    await VersionsRepository.deleteBefore(session, version - KEPT_VERSIONS + 1);
    await EntriesRepository.deleteBefore(session, version - KEPT_VERSIONS + 1);
  }
}
