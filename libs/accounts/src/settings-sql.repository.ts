import { Sql, join, positionOf, sql, type DatabaseKind } from '@sluice/storage';
import type { QueryRunner } from './query-runner';
import { normaliseEmail } from './users/user-row';

/** Builds the SQL that reads accounts' JSON settings, which each database writes differently. */
export class SettingsSql {
  readonly isPostgres: boolean;
  private readonly kind: DatabaseKind;

  constructor({ kind }: Pick<QueryRunner, 'kind'>) {
    this.kind = kind;
    this.isPostgres = kind === 'postgres';
  }

  /** PostgreSQL cannot parse an escaped NUL or a lone surrogate, so each is replaced first. */
  parse(text: Sql): Sql {
    if (!this.isPostgres) return text;
    return sql`cast(replace(replace(${text}, ${'\\u0000'}, ${'\\ufffd'}), ${'\\ud'}, ${'\\u0'}) as jsonb)`;
  }

  /** Returns the text at a path such as `budget.period`. */
  text(json: Sql, path: string): Sql {
    if (!this.isPostgres) return sql`json_extract(${json}, '$.${new Sql(path)}')`;
    const steps = path.split('.').map((name, i, { length }) => `${i < length - 1 ? '->' : '->>'} '${name}'`);
    return sql`((${json} ${new Sql(steps.join(' '))}) collate "C")`;
  }

  number(json: Sql, path: string): Sql {
    return sql`cast(${this.text(json, path)} as double precision)`;
  }

  /** Returns a table whose column `value` has the items of a JSON list. */
  items(list: Sql): Sql {
    return this.isPostgres ? sql`jsonb_array_elements(${list})` : sql`json_each(${list})`;
  }

  /** Returns a field of the `settings` column. Settings that cannot have the field are not parsed. */
  field(name: string): Sql {
    const value = this.text(this.parse(sql`settings`), name);
    return sql`case when ${this.contains(sql`settings`, `"${name}":`)} then ${value} end`;
  }

  contains(column: Sql, text: string | Sql): Sql {
    return sql`${positionOf(this.kind, text, column)} > 0`;
  }

  /** The database may fold only ASCII letters, so the text is also tried in lower case, capitalised and in capitals. */
  containsInAnyCase(column: Sql, text: string): Sql {
    const lower = text.toLowerCase();
    const capitalised = lower.replace(/(?<!\p{L})\p{L}/gu, (letter) => letter.toUpperCase());
    const forms = [text, lower, capitalised, text.toUpperCase()].map((form) =>
      form.replace(/[A-Z]/g, (letter) => letter.toLowerCase()),
    );
    const tests = [...new Set(forms)].map((form) => this.contains(sql`lower(${column})`, form));
    return sql`(${join(tests, ' or ')})`;
  }

  /** Matches the rows whose name contains the text. Only settings that contain it anywhere are parsed. */
  nameContains(text: string): Sql {
    const anywhere = this.containsInAnyCase(sql`settings`, JSON.stringify(text).slice(1, -1));
    const inName = this.containsInAnyCase(this.name, text);
    return sql`case when ${anywhere} then ${inName} else false end`;
  }

  /** Selects the ids of the users whose address or name contains the text. With a team, only its members count. */
  usersMatching(text: string, teamId: string | undefined): Sql {
    const among =
      teamId === undefined ? sql`true` : sql`id in (select user_id from sluice.members where team = ${teamId})`;
    return sql`select id from sluice.users
      where (${this.contains(sql`email`, normaliseEmail(text))} or ${this.nameContains(text)}) and ${among}`;
  }

  /** Parsing is slow in PostgreSQL, and is needed only if an escape or metadata could be mistaken for the name's text. */
  private get name(): Sql {
    const parsed = this.text(this.parse(sql`settings`), 'name');
    if (!this.isPostgres) return parsed;
    const [hasEscape, hasMetadata] = ['\\', '"metadata":'].map((text) => this.contains(sql`settings`, text)) as [
      Sql,
      Sql,
    ];
    return sql`case when ${hasEscape} or ${hasMetadata} then ${parsed}
      else split_part(split_part(settings, '"name":"', 2), '"', 1) end`;
  }
}
