import type { EncryptionView, EntryChangeView, RollbackView, VersionPage } from '@sluice/admin';
import { InvalidArgumentError, type Command } from 'commander';
import { details, printable } from './print';
import { remote } from './remote';

export function addCatalogCommands(catalog: Command): void {
  remote(
    catalog
      .command('versions', { isDefault: true })
      .description('list the newest versions, each with its changes (the default)')
      .option('--limit <n>', 'how many, up to 1000', '20'),
    (client, { limit }: { limit: string }) => client.json<VersionPage>('GET', 'catalog/versions', { limit }),
    ({ data }) =>
      data
        .flatMap(({ version, time, actor, action, changes }) => [
          printable(`Version ${version}  ${time}  ${actor}  ${action}`),
          ...changes.flatMap(describe),
        ])
        .join('\n') || 'Nothing has been stored yet.',
  );
  remote(
    catalog
      .command('rollback <version>')
      .description('return the stored providers, models and MCP servers to an earlier version')
      .option('--dry-run', 'show the changes, and make none'),
    (client, { dryRun }: { dryRun?: boolean }, version) =>
      client.json<RollbackView>(
        'POST',
        'catalog/rollbacks',
        {},
        { version: /^\d+$/.test(version) ? Number(version) : version, dry_run: dryRun },
      ),
    ({ version, changes }, { dryRun }) => {
      if (changes.length === 0) return 'That version has the same entries as the newest.';
      const outcome = dryRun
        ? 'This is a dry run, so nothing has changed.'
        : `The catalog is now at version ${version}.`;
      return [...changes.flatMap(describe), outcome].join('\n');
    },
  );
  remote(
    catalog.command('export').description('print the stored entries as a config file, without their credentials'),
    (client) => client.bytes('GET', 'catalog/export', {}),
    String,
  );
}

export function addEncryptionCommands(encryption: Command): void {
  remote(
    encryption
      .command('show', { isDefault: true })
      .description('count the stored values by the id of their key (the default)'),
    (client) => client.json<EncryptionView>('GET', 'encryption'),
    (view) => (view.key_id === null && view.is_rotated ? 'No credential is stored.' : details(view)),
  );
  remote(
    encryption.command('rotate').description('encrypt every stored credential again, with SLUICE_ENCRYPTION_KEY'),
    async (client) => {
      const view = await client.json<EncryptionView>('POST', 'encryption/rotate');
      if (view.is_rotated) return view;
      const others = Object.keys(view.values).filter((id) => id !== view.key_id);
      throw new InvalidArgumentError(
        `some values could not be decrypted. Add the keys with the ids ${printable(others.join(', '))} to SLUICE_OTHER_ENCRYPTION_KEYS, and run this again.`,
      );
    },
    () => 'Every stored credential is encrypted with the current key. No other key is needed.',
  );
}

function describe({ kind, name, change, fields }: EntryChangeView): string[] {
  const lines = Object.entries(fields as Record<string, { from: unknown; to: unknown }>).map(
    ([field, { from, to }]) => {
      const [old, next] = [JSON.stringify(from), JSON.stringify(to)];
      return `    ${field}: ${change === 'create' ? next : old === next ? 'a credential changed' : `${old} -> ${next}`}`;
    },
  );
  return [
    `  ${change} ${kind === 'mcp_server' ? 'MCP server' : kind} ${name}`,
    ...(change === 'delete' ? [] : lines),
  ].map(printable);
}
