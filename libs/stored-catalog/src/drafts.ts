import type { AccountTransaction, QueryRunner } from '@sluice/accounts';
import {
  nounOf,
  describeProblems,
  entryKey,
  newProblems,
  type LoadedConfiguration,
  type MergedCatalog,
} from '@sluice/catalog';
import { formatPath } from '@sluice/config';
import { conflict, invalidRequest } from '@sluice/core';
import { CatalogDraft } from './catalog-draft';
import type { EntryChange } from './diff';
import { EntriesRepository } from './entries.repository';
import { deleteServerConnections } from './mcp-connection.repository';
import type { Entry } from './entry';
import type { EntryCodec } from './entry-codec';
import { VersionsRepository } from './versions.repository';

/** Every replica validates all entries after each change. */
const MAX_ENTRIES = 5000;
export const KEPT_VERSIONS = 1000;

/** Returns a draft of the newest version. */
export async function openDraft(
  codec: EntryCodec,
  reader: QueryRunner,
  { catalog }: LoadedConfiguration,
): Promise<CatalogDraft> {
  const { version } = await new VersionsRepository(reader).head();
  const rows = await new EntriesRepository(reader).at(version);
  return new CatalogDraft(
    rows.map((row) => codec.toEntry(row)),
    version,
    catalog,
  );
}

/** Problems that other entries had already do not prevent a change, so that they can be mended one at a time. */
export function validate(
  { merge }: LoadedConfiguration,
  before: readonly Entry[],
  draft: CatalogDraft,
  changes: readonly EntryChange[],
): MergedCatalog {
  if (draft.entries.size > Math.max(MAX_ENTRIES, before.length))
    throw conflict(
      'too_many_entries',
      `The limit is ${MAX_ENTRIES} stored providers, models and MCP servers together.`,
    );
  const merged = merge([...draft.entries.values()]);
  for (const { kind, name } of changes) {
    const problems = merged.problems.get(entryKey({ kind, name }));
    if (problems === undefined) continue;
    const param = formatPath(problems[0]?.path ?? []) || undefined;
    throw invalidRequest(
      'invalid_value',
      `The ${nounOf(kind)} "${name}" is not valid: ${describeProblems(problems)}.`,
      param,
    );
  }
  const [broken] = merged.problems.size === 0 ? [] : newProblems(merge(before), merged);
  if (broken !== undefined) throw conflict('in_use', `This change would break the ${broken}.`);
  return merged;
}

export async function save(
  codec: EntryCodec,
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
    if (entry !== undefined) await EntriesRepository.insert(session, codec.toRow(entry, version));
    else if (kind === 'mcp_server') await deleteServerConnections(session, name);
    await transaction.audit(name, null, {
      action: `${kind === 'drain' ? kind : `stored_${kind}`}.${change}`,
      changes: fields,
    });
  }
  await VersionsRepository.insert(session, { version, time, actor, action, changes: JSON.stringify(changes) });
  await VersionsRepository.deleteBefore(session, version - KEPT_VERSIONS + 1);
  await EntriesRepository.deleteBefore(session, version - KEPT_VERSIONS + 1);
}
