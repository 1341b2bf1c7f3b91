import { Injectable } from '@nestjs/common';
import { GatewayError, invalidRequest } from '@sluice/core';
import { Reports, type Grouping, type UsageTotals } from '@sluice/ledger';
import { KeyFinder, type Key } from '../key-finder';
import { TeamFinder, type TeamLabel } from '../team-finder';
import { UserFinder } from '../users/user-finder';
import type { Span } from './span';

const MAX_ROWS = 100_000;

/** Teams, keys and users are named by their ids in Sluice. */
export interface SumFilter extends Span {
  readonly team: string | undefined;
  readonly key_id?: string;
  readonly model?: string;
  readonly user?: string;
  readonly end_user?: string;
  readonly tag?: string;
}

export type By = 'team' | 'user' | 'tag' | 'end_user';

/** The usage of one day. A value that the sums are not grouped by is empty. */
export interface DailySum {
  readonly day: number;
  readonly model: string;
  readonly provider: string;
  /** The key's hash, or the id of a principal that has no key. */
  readonly token: string;
  readonly key: Key | undefined;
  readonly team: TeamLabel | undefined;
  /** The user's id in LiteLLM. */
  readonly user: string | undefined;
  /** The tag or the end user. */
  readonly label: string;
  readonly sums: UsageTotals;
}

type Row = Partial<Record<Exclude<Grouping, 'day'>, string>> & { readonly day: number; readonly sums: UsageTotals };

/** Reads the ledger's daily totals, with keys, teams and users named as LiteLLM names them. */
@Injectable()
export class DailySums {
  constructor(
    private readonly reports: Reports,
    private readonly keys: KeyFinder,
    private readonly teams: TeamFinder,
    private readonly users: UserFinder,
  ) {}

  /** Returns the sums of each key and model. */
  async byKey(filter: SumFilter, by: By): Promise<DailySum[]> {
    const groups: Grouping[] = ['team', 'key', 'model', by];
    const rows = by === 'user' ? await unlessPruned(this.rows(filter, groups)) : await this.rows(filter, groups);
    return this.named(rows ?? (await this.byUsersOfKeys(filter)), by);
  }

  /** Returns the sums of each provider, or `undefined` if they need requests that have been pruned. */
  async byProvider(filter: SumFilter, by: By): Promise<DailySum[] | undefined> {
    const rows = await unlessPruned(this.rows(filter, ['provider', by]));
    return rows && this.named(rows, by);
  }

  /** No daily sums have both the key and the user. Once requests have been pruned, a key's current user stands in. */
  private async byUsersOfKeys({ user, ...filter }: SumFilter): Promise<Row[]> {
    const rows = await this.rows(filter, ['team', 'key', 'model']);
    const keys = await this.keysOf(rows);
    // A key that has left the row's team may now belong to a user whom that team must not see.
    const userOf = ({ key: id, team }: Row): string | undefined => {
      const key = keys.get(id);
      return (key?.team ?? '') === (team ?? '') ? (key?.userId ?? undefined) : undefined;
    };
    return rows.map((row) => ({ ...row, user: userOf(row) })).filter((row) => user === undefined || row.user === user);
  }

  private async rows(filter: SumFilter, by: readonly Grouping[]): Promise<Row[]> {
    const groups = [...new Set<Grouping>(['day', ...by])];
    const report = await this.reports.usage(filter, { groups, after: undefined, limit: MAX_ROWS + 1 });
    if (report.groups.length > MAX_ROWS)
      throw invalidRequest(
        'report_too_large',
        `The report has more than the limit of ${MAX_ROWS} rows. Ask for fewer days.`,
      );
    return report.groups.map(
      ({ values, sums }) =>
        ({ ...Object.fromEntries(groups.map((name, i) => [name, values[i]])), day: values[0], sums }) as Row,
    );
  }

  private async named(all: readonly Row[], by: By): Promise<DailySum[]> {
    const rows = by === 'end_user' ? all.filter(({ end_user }) => end_user) : all;
    const keys = await this.keysOf(rows);
    const teamOf = await this.teams.labels(rows.map(({ team = null }) => team));
    const userOf = await this.users.labels(rows.map(({ user = null }) => user));
    return rows.map(
      ({ day, model = '', provider = '', key: keyId = '', team = null, user = null, tag, end_user, sums }) => {
        const [key, label] = [keys.get(keyId), tag ?? end_user ?? ''];
        return {
          day,
          model,
          provider,
          token: key?.token ?? keyId,
          key,
          team: teamOf(team),
          user: userOf(user),
          label,
          sums,
        };
      },
    );
  }

  private async keysOf(rows: readonly Row[]): Promise<Map<string | undefined, Key>> {
    const keys = await this.keys.byIds([...new Set(rows.flatMap(({ key }) => key ?? []))]);
    return new Map(keys.map((key) => [key.id, key]));
  }
}

export function sumOf(rows: readonly DailySum[], name: keyof UsageTotals): number {
  return rows.reduce((total, { sums }) => total + sums[name], 0);
}

function unlessPruned<T>(report: Promise<T>): Promise<T | undefined> {
  return report.catch((error: unknown) => {
    if (error instanceof GatewayError && error.code === 'beyond_retention') return undefined;
    throw error;
  });
}
