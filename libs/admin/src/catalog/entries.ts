import { Injectable } from '@nestjs/common';
import { Configuration, nounOf, type CatalogSnapshot, type EntryKind, type Fields } from '@sluice/catalog';
import { invalidRequest } from '@sluice/core';
import { CatalogEditor, StoredCatalog, masked } from '@sluice/stored-catalog';
import type { EntryCondition, EntryView } from './entry.dto';

/** Shows and changes the catalog's entries, for the routes of providers, models and MCP servers. */
@Injectable()
export class Entries {
  constructor(
    private readonly configuration: Configuration,
    private readonly stored: StoredCatalog,
    private readonly editor: CatalogEditor,
  ) {}

  /** Returns the names of the given entries and of all stored ones, which includes those that are not served. */
  namesWith(kind: EntryKind, served: readonly { readonly name: string }[]): string[] {
    return [...new Set([...served, ...this.stored.list(kind)].map(({ name }) => name))];
  }

  view(kind: EntryKind, name: string, showsDefinition = true): EntryView {
    const entry = this.stored.find(kind, name);
    const { providers, models, mcpServers } = this.configuration.current.catalog;
    const isDeclared =
      entry === undefined ||
      (kind === 'mcp_server'
        ? mcpServers.has(name)
        : (kind === 'model' ? models : providers).some((one) => one.name === name));
    return {
      name,
      source: isDeclared ? 'config' : 'database',
      version: entry?.version ?? null,
      problem: (showsDefinition && entry && this.configuration.problemOf(entry)) || null,
      definition: showsDefinition && entry ? masked(kind, entry.fields) : null,
    };
  }

  /**
   * Returns the name of the entry that a test is for, and the catalog as it would be with the test's `definition`.
   * Nothing is saved. `unsavedName` names a new entry that the test gives no name.
   */
  async preview(
    kind: EntryKind,
    { name: given, definition }: { name?: string; definition?: Fields },
    unsavedName: string,
  ): Promise<{ name: string; catalog: CatalogSnapshot }> {
    await this.stored.refresh();
    if (!given && !definition)
      throw invalidRequest('missing_field', 'Give "name", "definition" or both.', 'definition');
    const name = given?.trim() ?? unsavedName;
    if (!definition) return { name, catalog: this.configuration.catalog.current };
    const { catalog } = this.editor.preview((draft) =>
      draft.find(kind, name) ? draft.update(kind, name, definition) : draft.create(kind, name, definition),
    );
    return { name, catalog };
  }

  /** Returns the name under which the entry was stored. */
  async create(actor: string, kind: EntryKind, { name, ...fields }: { name: string }): Promise<string> {
    await this.editor.change(actor, { action: `${kind}.create` }, (draft) => draft.create(kind, name.trim(), fields));
    return name.trim();
  }

  async update(actor: string, kind: EntryKind, name: string, body: EntryCondition): Promise<void> {
    const { if_version: ifVersion, name: given = name, ...fields } = body as EntryCondition & Fields;
    if (given !== name)
      throw invalidRequest(
        'invalid_value',
        `A stored ${nounOf(kind)} cannot be renamed. Add one with the new name instead.`,
        'name',
      );
    await this.editor.change(actor, { action: `${kind}.update` }, (draft) =>
      draft.update(kind, name, fields, { ifVersion }),
    );
  }

  async delete(actor: string, kind: EntryKind, name: string, { if_version }: EntryCondition): Promise<void> {
    await this.editor.change(actor, { action: `${kind}.delete` }, (draft) => draft.delete(kind, name, if_version));
  }
}
