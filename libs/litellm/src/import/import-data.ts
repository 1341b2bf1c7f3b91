import { join } from 'node:path';
import type { AccountTransaction, QueryRunner } from '@sluice/accounts';
import type { CatalogSnapshot } from '@sluice/catalog';
import { ConfigError, type Snapshot } from '@sluice/config';
import { DatabaseError } from '@sluice/storage';
import { AccountConverter } from './account-converter';
import { openDryTarget } from './dry-run-target.repository';
import { Existing } from './existing';
import { fitTeams } from './fit-teams';
import { Report } from './report';
import { Source, type Print } from './source';
import { openTarget, type Target } from './target';
import { wantedKeys } from './wanted-keys';
import { wantedTeams, wantedUsers } from './wanted-teams';
import { Writer } from './writer';

export interface ImportOptions {
  readonly sourceUrl: string;
  readonly dryRun: boolean;
  /** The config, which locates Sluice's database and declares the guardrails. */
  readonly snapshot: Snapshot;
  readonly catalog: CatalogSnapshot;
  readonly print: Print;
}

/** Batches are small, because a running gateway's admin API waits for each batch's transaction. */
const BATCH = 100;
const PROGRESS_EVERY = 10 * BATCH;

/** Copies LiteLLM's keys, teams, users and current spend. An interrupted import can be run again to finish. */
export async function importData(options: ImportOptions): Promise<void> {
  const { sourceUrl, dryRun, snapshot, print } = options;
  const source = await Source.read(sourceUrl, print);
  const { postgres, settings } = snapshot;
  const schema = postgres?.urlSchema === undefined ? `the schema "${postgres?.schema}"` : "Sluice's schema";
  const location = postgres ? `${schema} of DATABASE_URL` : join(settings.dataDir, 'sluice.db');
  print(`${dryRun ? 'Comparing with' : 'Importing into'} ${location}`);
  const target = await (dryRun ? openDryTarget(snapshot) : openTarget(snapshot));
  try {
    (await copy(source, target, options)).print(print);
    print(dryRun ? 'This was a dry run, and nothing was written.' : 'The import is complete.');
  } catch (error) {
    if (!(error instanceof DatabaseError)) throw error;
    throw new ConfigError([
      `Sluice's database, ${location}, failed (${error.reason}). It is safe to run the import again.`,
    ]);
  } finally {
    await target.close();
  }
}

async function copy(
  source: Source,
  target: Target,
  { snapshot, catalog, dryRun, print }: ImportOptions,
): Promise<Report> {
  const [report, now] = [new Report(), Date.now()];
  for (const line of source.notImported) report.add('Not imported', line);
  const converter = new AccountConverter(source, catalog, now);
  const existing = await Existing.read(target, source, snapshot);
  const all = {
    teams: wantedTeams(source, converter),
    users: wantedUsers(source, converter),
    keys: wantedKeys(source, converter, now, report),
  };
  const { teams, users, keys } = fitTeams(all, existing, report);
  if (converter.realigned > 0)
    report.add(
      'Notes',
      `Budgets that now renew by the calendar in UTC, and not when LiteLLM would: ${converter.realigned}`,
    );
  const writer = new Writer(existing, snapshot, source.name, report);
  const each = async <T>(
    noun: string,
    items: readonly T[],
    write: (item: T, reader: QueryRunner, change: AccountTransaction | undefined) => Promise<void>,
  ): Promise<void> => {
    for (let at = 0; at < items.length; at += BATCH) {
      await target.batch(async (reader, change) => {
        for (const item of items.slice(at, at + BATCH)) await write(item, reader, change);
      });
      const done = Math.min(at + BATCH, items.length);
      if (done === items.length || done % PROGRESS_EVERY === 0)
        print(`${dryRun ? 'Checked' : 'Imported'} ${noun}: ${done} of ${items.length}`);
    }
  };
  await each('deletions', existing.match(keys), writer.deleted.bind(writer));
  // Teams are written before keys, so that no key works before its team's spend has been carried over.
  await each('teams and users', [...teams, ...users], writer.team.bind(writer));
  await each('keys', keys, writer.key.bind(writer));
  return report;
}
