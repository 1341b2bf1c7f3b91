import { ConfigError, isRecord, readPostgresUrl } from '@sluice/config';
import { DatabaseError } from '@sluice/storage';
import { LitellmRepository, PAGE_SIZE, type Row } from './litellm.repository';

export type Print = (line: string) => void;

const PROGRESS_EVERY = 10 * PAGE_SIZE;

/** Each table's name, followed by the columns that identify a row. Only the table of keys must exist. */
const TABLES = {
  keys: ['VerificationToken', 'token'],
  teams: ['TeamTable', 'team_id'],
  users: ['UserTable', 'user_id'],
  teamMembers: ['TeamMembership', 'user_id', 'team_id'],
  organizations: ['OrganizationTable', 'organization_id'],
  organizationMembers: ['OrganizationMembership', 'user_id', 'organization_id'],
  projects: ['ProjectTable', 'project_id'],
  permissions: ['ObjectPermissionTable', 'object_permission_id'],
  aliases: ['ModelTable', 'id'],
  accessGroups: ['AccessGroupTable', 'access_group_id'],
  tags: ['TagTable', 'tag_name'],
  policies: ['PolicyAttachmentTable', 'attachment_id'],
  models: ['ProxyModelTable', 'model_id'],
  mcpServers: ['MCPServerTable', 'server_id'],
  credentials: ['CredentialsTable', 'credential_name'],
  // This table is last, so that only the budgets which the other tables refer to are kept. Each customer may have one.
  budgets: ['BudgetTable', 'budget_id'],
} as const;

export type Table = keyof typeof TABLES;

/** An in-memory snapshot of LiteLLM's tables, apart from its customers, which are read page by page. */
export class Source {
  readonly notImported: string[] = [];
  private readonly tables = new Map<Table, Map<string, Row>>();

  /** The database and the schema. */
  readonly name: string;
  private readonly address: Parameters<typeof LitellmRepository.read>[0];

  private constructor(url: string) {
    const {
      database = 'postgres',
      schema = 'public',
      ...address
    } = readPostgresUrl(url, process.env, '--database-url');
    this.name = `${database}/${schema}`;
    this.address = { ...address, database, schema };
  }

  static async read(url: string, print: Print): Promise<Source> {
    const source = new Source(url);
    await source.open((repository) => source.fill(repository, print));
    return source;
  }

  /** Runs `work` on a new snapshot of LiteLLM's database. */
  async open(work: (repository: LitellmRepository) => Promise<void>): Promise<void> {
    try {
      await LitellmRepository.read(this.address, work);
    } catch (error) {
      if (error instanceof ConfigError || error instanceof DatabaseError) throw error;
      const { message, code } = error as NodeJS.ErrnoException;
      throw sourceError(`LiteLLM's database cannot be read (${message || code})`);
    }
  }

  all(table: Table): Row[] {
    return [...(this.tables.get(table)?.values() ?? [])];
  }

  get(table: Table, ...id: unknown[]): Row | undefined {
    return this.tables.get(table)?.get(JSON.stringify(id));
  }

  private async fill(repository: LitellmRepository, print: Print): Promise<void> {
    if (!repository.has(TABLES.keys[0]))
      throw sourceError(
        `the schema "${repository.schema}" has no table LiteLLM_${TABLES.keys[0]}. Name another with ?schema=NAME`,
      );
    const budgetIds = new Set<unknown>();
    for (const [name, [table, ...id]] of Object.entries(TABLES).filter(([, [table]]) => repository.has(table))) {
      const rows = new Map<string, Row>();
      this.tables.set(name as Table, rows);
      let count = 0;
      for await (const page of repository.pages(table)) {
        for (const row of page) {
          if (name !== 'budgets') budgetIds.add(row.budget_id).add(memberBudgetIdOf(row));
          if (budgetIds.has(row.budget_id)) rows.set(JSON.stringify(id.map((column) => row[column])), row);
        }
        count += page.length;
        if (page.length < PAGE_SIZE ? count > 0 : count % PROGRESS_EVERY === 0)
          print(`Read from LiteLLM_${table}: ${count}`);
      }
    }
    for (const { description, count } of await repository.countNotImported())
      this.notImported.push(`${description}: ${count}`);
  }
}

/** The message must never contain the URL, which has a password. */
function sourceError(problem: string): ConfigError {
  return new ConfigError([`--database-url: ${problem}`]);
}

/** Returns the id of the budget that a team gives each of its members. */
export function memberBudgetIdOf({ metadata }: Row): unknown {
  return isRecord(metadata) ? metadata.team_member_budget_id : undefined;
}

/** Parses a timestamp. Prisma stores times in UTC without a zone. */
export function timeOf(value: unknown): number | undefined {
  if (typeof value !== 'string') return undefined;
  const time = Date.parse(/(?:Z|[+-]\d\d:\d\d)$/.test(value) ? value : `${value}Z`);
  return Number.isNaN(time) ? undefined : time;
}

/** Reads a name from LiteLLM, replacing the characters that Sluice's names cannot contain. */
export function textOf(value: unknown): string | undefined {
  return typeof value === 'string' && value.trim() !== '' ? value.replace(/[\p{Cc}\p{Cs}]/gu, '\ufffd') : undefined;
}

export function listOf(value: unknown): string[] {
  return Array.isArray(value) ? value.filter((item) => typeof item === 'string') : [];
}
