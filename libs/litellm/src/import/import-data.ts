import { join } from 'node:path';
import { MAX_TEAMS, NamedAccountRepository, type AccountTransaction } from '@sluice/accounts';
import type { LoadedConfiguration } from '@sluice/catalog';
import { ConfigError } from '@sluice/config';
import { DatabaseError } from '@sluice/storage';
import { teamName } from '../accounts/names';
import { updateBudgetUsers } from '../budgets/budget-users';
import { AccountConverter } from './account-converter';
import { Batches } from './batches';
import { CompanyWriter } from './company-writer';
import { openDryTarget } from './dry-run-target.repository';
import { Existing } from './existing';
import { ModelWriter } from './model-writer';
import { Outcomes } from './outcomes';
import { Report } from './report';
import { ServerWriter } from './server-writer';
import { Source, type Print } from './source';
import { openTarget, type Target } from './target';
import { TeamAndKeyWriter } from './team-and-key-writer';
import { ToolConverter } from './tool-converter';
import { UserWriter } from './user-writer';
import { wantedKeys } from './wanted-keys';
import { wantedModels, type WantedModel } from './wanted-models';
import { wantedServers } from './wanted-servers';
import { wantedTeams } from './wanted-teams';
import { PROXY_USER, wantedUsers } from './wanted-users';

export interface ImportOptions {
  readonly sourceUrl: string;
  readonly dryRun: boolean;
  /** The config, which locates Sluice's database and declares the guardrails. */
  readonly loaded: LoadedConfiguration;
  readonly skipsModels: boolean;
  readonly print: Print;
}

/** Copies LiteLLM's stored models, accounts, budgets and current spend. An interrupted import can be run again to finish. */
export async function importData(options: ImportOptions): Promise<void> {
  const { sourceUrl, dryRun, loaded, print } = options;
  const snapshot = loaded.config;
  const source = await Source.read(sourceUrl, print);
  const models = options.skipsModels ? [] : wantedModels(source, loaded);
  const { postgres, settings } = snapshot;
  const schema = postgres?.urlSchema === undefined ? `the schema "${postgres?.schema}"` : "Sluice's schema";
  const location = postgres ? `${schema} of DATABASE_URL` : join(settings.dataDir, 'sluice.db');
  print(`${dryRun ? 'Comparing with' : 'Importing into'} ${location}`);
  const target = await (dryRun ? openDryTarget(snapshot) : openTarget(snapshot));
  try {
    (await copy(source, models, target, options)).print(print);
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
  models: readonly WantedModel[],
  target: Target,
  options: ImportOptions,
): Promise<Report> {
  const { config: snapshot, catalog } = options.loaded;
  const [report, now] = [new Report(), Date.now()];
  for (const line of source.notImported) report.add('Not imported', line);
  if (options.skipsModels)
    report.add('Not imported', `Model deployments, because of --skip-models: ${source.all('models').length}`);
  if (target.isOutdated)
    report.add(
      'Notes',
      "Sluice's database has not been upgraded yet, so users that it has are counted as new, and their keys as changed",
    );
  const converter = new AccountConverter(source, catalog, now);
  const existing = await Existing.read(target, source, snapshot);
  checkTeamCount(source, existing);
  const [outcomes, batches] = [new Outcomes(source.name, report), new Batches(target, options)];
  const writer = new TeamAndKeyWriter(existing, snapshot, outcomes);
  const users = new UserWriter(outcomes, writer.teamIds);
  const company = new CompanyWriter(
    outcomes,
    converter,
    snapshot,
    await new NamedAccountRepository(target).changedAfter(0),
  );
  // Models come first, so that nothing has been written if the catalog refuses them.
  if (!options.skipsModels) await new ModelWriter(options.loaded, source.name, report).write(models, target);
  const servers = await new ServerWriter(options.loaded, report, options.skipsModels).write(
    wantedServers(source, options.loaded),
    target,
  );
  const tools = new ToolConverter(source, servers);
  const [teams, keys] = [wantedTeams(source, converter, tools), wantedKeys(source, converter, tools, now, report)];
  await batches.each('deletions', existing.match(keys), writer.deleted.bind(writer));
  await batches.each('teams', teams, writer.team.bind(writer));
  await batches.each('users', wantedUsers(source, converter), users.user.bind(users));
  if (converter.realigned > 0)
    report.add(
      'Notes',
      `Budgets that now renew by the calendar in UTC, and not when LiteLLM would: ${converter.realigned}`,
    );
  await copyCompany(source, target, company, batches);
  // Keys come last, so that none works before everything that restricts it is in place, with its spend.
  await batches.each('keys', keys, (key, batch) => writer.key(key, key.userId && users.ids.get(key.userId), batch));
  // Accounts that were made in Sluice can refer to an imported budget too.
  for (const id of company.changedBudgets)
    await updateBudgetUsers(id, target, (work) => target.batch(({ change }) => work(change as AccountTransaction)));
  return report;
}

async function copyCompany(source: Source, target: Target, company: CompanyWriter, batches: Batches): Promise<void> {
  await source.open(async (tables) => {
    await batches.pages('budgets', tables.pages('BudgetTable'), company.budget.bind(company));
    await batches.pages('customers', tables.pages('EndUserTable', true), company.customer.bind(company), (rows) =>
      company.needingRecords(rows, target),
    );
  });
  await batches.each('tags', source.all('tags'), company.tag.bind(company));
  const proxy = source.get('users', PROXY_USER);
  if (proxy !== undefined) await target.batch((batch) => company.proxy(proxy, batch));
}

function checkTeamCount(source: Source, existing: Existing): void {
  const teams = source.all('teams').map(({ team_id }) => ({ name: teamName(team_id as string) }));
  const live = [...existing.teams.values()].filter(({ deleted_at }) => deleted_at === null);
  const count = new Set([...live, ...teams].map(({ name }) => name)).size;
  if (count > MAX_TEAMS)
    throw new ConfigError([
      `Sluice holds at most ${MAX_TEAMS} teams, and with LiteLLM's it would have ${count}. Nothing was imported.`,
    ]);
}
