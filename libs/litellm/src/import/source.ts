import { ConfigError, readPostgresUrl } from '@sluice/config';
import { LitellmRepository, PAGE_SIZE, type Row } from './litellm.repository';

export type Print = (line: string) => void;

const PROGRESS_EVERY = 10 * PAGE_SIZE;

/** Each table's name, followed by the columns that identify a row. Only the table of keys must exist. */
const TABLES = {
  keys: ['VerificationToken', 'token'],
  teams: ['TeamTable', 'team_id'],
  users: ['UserTable', 'user_id'],
  budgets: ['BudgetTable', 'budget_id'],
  teamMembers: ['TeamMembership', 'user_id', 'team_id'],
  organizations: ['OrganizationTable', 'organization_id'],
  organizationMembers: ['OrganizationMembership', 'user_id', 'organization_id'],
  projects: ['ProjectTable', 'project_id'],
  permissions: ['ObjectPermissionTable', 'object_permission_id'],
  aliases: ['ModelTable', 'id'],
  accessGroups: ['AccessGroupTable', 'access_group_id'],
  tags: ['TagTable', 'tag_name'],
  policies: ['PolicyAttachmentTable', 'attachment_id'],
} as const;

export type Table = keyof typeof TABLES;

/** An in-memory snapshot of LiteLLM's tables. */
export class Source {
  readonly notImported: string[] = [];
  private readonly tables = new Map<Table, Map<string, Row>>();

  /** `name` is the database and the schema. */
  private constructor(readonly name: string) {}

  static async read(url: string, print: Print): Promise<Source> {
    const {
      database = 'postgres',
      schema = 'public',
      ...address
    } = readPostgresUrl(url, process.env, '--database-url');
    try {
      const source = new Source(`${database}/${schema}`);
      await LitellmRepository.read({ ...address, database, schema }, (repository) => source.fill(repository, print));
      return source;
    } catch (error) {
      const { message, code } = error as NodeJS.ErrnoException;
      throw error instanceof ConfigError
        ? error
        : sourceError(`LiteLLM's database cannot be read (${message || code})`);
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
    for (const [name, [table, ...id]] of Object.entries(TABLES).filter(([, [table]]) => repository.has(table))) {
      const rows = new Map<string, Row>();
      this.tables.set(name as Table, rows);
      for await (const page of repository.pages(table)) {
        for (const row of page) rows.set(JSON.stringify(id.map((column) => row[column])), row);
        if (page.length < PAGE_SIZE ? rows.size > 0 : rows.size % PROGRESS_EVERY === 0)
          print(`Read from LiteLLM_${table}: ${rows.size}`);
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
