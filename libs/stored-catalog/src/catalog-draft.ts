import { isDeepStrictEqual } from 'node:util';
import { nounOf, entryKey, type CatalogSnapshot, type EntryKind, type Fields } from '@sluice/catalog';
import { declaredInConfig } from '@sluice/accounts';
import { MAX_JSON_DEPTH, survivesJson } from '@sluice/config';
import { conflict, invalidRequest } from '@sluice/core';
import { REDACTED, RULES, credentialsOf, mapCredentials, masked } from './credentials';
import type { Entry } from './entry';
import { entryNotFound } from './entry-not-found';

const MAX_ENTRY_BYTES = 64 * 1024;

/** A working copy of the stored catalog. Nothing is validated against the schema until the editor saves it. */
export class CatalogDraft {
  readonly entries: Map<string, Entry>;

  constructor(
    entries: readonly Entry[],
    /** The version that the draft started from. */
    readonly version: number,
    private readonly declared: CatalogSnapshot,
  ) {
    this.entries = new Map(entries.map((entry) => [entryKey(entry), entry]));
  }

  find(kind: EntryKind, name: string): Entry | undefined {
    return this.entries.get(entryKey({ kind, name }));
  }

  list(kind: EntryKind): Entry[] {
    return [...this.entries.values()].filter((entry) => entry.kind === kind);
  }

  /** True if the config, and not the database, has this name. */
  isDeclared(kind: EntryKind, name: string): boolean {
    if (kind === 'mcp_server') return this.declared.mcpServers.has(name);
    if (kind === 'provider') return this.declared.providers.some((provider) => provider.name === name);
    return (
      kind === 'model' && this.declared.models.some((model) => model.name === name || model.aliases.includes(name))
    );
  }

  create(kind: EntryKind, name: string, given: Fields, annotations?: Fields): void {
    if (this.isDeclared(kind, name))
      throw conflict(`${kind}_exists`, `The config declares the ${nounOf(kind)} "${name}" already.`);
    if (this.find(kind, name) !== undefined)
      throw conflict(`${kind}_exists`, `The ${nounOf(kind)} "${name}" exists already.`);
    const fields = fillCredentials(kind, patched({}, given), new Map(), 'is a placeholder, and not a credential');
    this.put({ kind, name, fields, annotations, version: this.version + 1 });
  }

  /** Replaces the given fields, and removes those that are null. `ifVersion` is the entry's version as last read. */
  update(
    kind: EntryKind,
    name: string,
    given: Fields,
    options: { ifVersion?: number; annotations?: Fields } = {},
  ): void {
    if (this.isDeclared(kind, name)) throw declaredInConfig(nounOf(kind), name);
    const old = this.existing(kind, name, options.ifVersion);
    const changed = patched(masked(kind, old.fields), given);
    checkNotBlanked(kind, old.fields, given);
    const moved = RULES[kind].destination.find((field) => !isDeepStrictEqual(changed[field], old.fields[field]));
    const why = old.unreadable ?? (moved && `"${moved}" has changed`);
    // Otherwise anyone who can edit the entry could have its credentials sent to a server of their own.
    const kept = why === undefined ? credentialsOf(kind, old.fields) : new Map<string, unknown>();
    const problem =
      why === undefined ? 'is a placeholder, and no such credential is stored' : `must be given again, because ${why}`;
    const fields = fillCredentials(kind, changed, kept, problem);
    this.put({ kind, name, fields, annotations: options.annotations ?? old.annotations, version: this.version + 1 });
  }

  /** A stored entry can be deleted even if the config has come to declare the same name. */
  delete(kind: EntryKind, name: string, ifVersion?: number): Entry {
    if (this.find(kind, name) === undefined && this.isDeclared(kind, name)) throw declaredInConfig(nounOf(kind), name);
    const old = this.existing(kind, name, ifVersion);
    this.entries.delete(entryKey(old));
    return old;
  }

  private existing(kind: EntryKind, name: string, ifVersion: number | undefined): Entry {
    const entry = this.find(kind, name);
    if (entry === undefined) throw entryNotFound(kind, name);
    if (entry.version !== (ifVersion ?? entry.version))
      throw conflict(
        'version_conflict',
        `Someone else has changed the ${nounOf(kind)} "${name}" since you read it. Read it again.`,
      );
    return entry;
  }

  private put(entry: Entry): void {
    if (Buffer.byteLength(JSON.stringify(entry.fields)) > MAX_ENTRY_BYTES)
      throw invalidRequest(
        'invalid_value',
        `The ${nounOf(entry.kind)} "${entry.name}" is larger than the limit of 64KiB.`,
      );
    this.entries.set(entryKey(entry), entry);
  }
}

function patched(before: Fields, given: Fields): Fields {
  if (!survivesJson(given, MAX_JSON_DEPTH))
    throw invalidRequest(
      'invalid_value',
      `The fields must have at most ${MAX_JSON_DEPTH} levels, and no number beyond 2^53.`,
    );
  const defined = Object.entries(given).filter(([, value]) => value !== undefined);
  return Object.fromEntries(
    [...new Map([...Object.entries(before), ...defined])].filter(([, value]) => value !== null),
  );
}

/** An empty value usually comes from an unset variable in a script, and would remove a working credential. */
function checkNotBlanked(kind: EntryKind, before: Fields, given: Fields): void {
  const isBlank = (value: unknown): boolean => typeof value === 'string' && value.trim() === '';
  const field = RULES[kind].secret.find((name) => name in before && !isBlank(before[name]) && isBlank(given[name]));
  if (field !== undefined)
    throw invalidRequest('invalid_value', `"${field}" is empty. To remove it, send null.`, field);
}

/** Replaces each `[redacted]` with the credential that `kept` has for its place. */
function fillCredentials(kind: EntryKind, fields: Fields, kept: ReadonlyMap<string, unknown>, problem: string): Fields {
  return mapCredentials(kind, fields, (path, value) => {
    if (typeof value !== 'string' || value.trim() !== REDACTED) return value;
    if (kept.has(path)) return kept.get(path);
    throw invalidRequest('credential_required', `"${path}" ${problem}.`, path);
  });
}
