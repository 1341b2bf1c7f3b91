import { Injectable } from '@nestjs/common';
import { invalidRequest } from '@sluice/core';
import { Reports, type Grouping, type UsageTotals } from '@sluice/ledger';
import { KeyFinder, type Key } from '../key-finder';
import { TeamFinder, type TeamLabel } from '../team-finder';
import { UserFinder } from '../users/user-finder';
import type { Span } from './span';

const MAX_ROWS = 100_000;

export interface SumFilter extends Span {
  /** The team's id. */
  readonly team: string | undefined;
  readonly key_id?: string;
  readonly model?: string;
}

/** The usage of one key and one model on one day. */
export interface DailySum {
  readonly day: number;
  readonly model: string;
  /** The key's hash, or the id of a principal that has no key. */
  readonly token: string;
  readonly key: Key | undefined;
  readonly team: TeamLabel | undefined;
  /** The user's id in LiteLLM. */
  readonly user: string | undefined;
  /** The tag or the end user, if the sums are by one. */
  readonly label: string;
  readonly sums: UsageTotals;
}

type Row = [day: number, team: string, keyId: string, model: string, label: string | undefined, sums: UsageTotals];

/** Reads the ledger's daily totals, with keys and teams named as LiteLLM names them. */
@Injectable()
export class DailySums {
  constructor(
    private readonly reports: Reports,
    private readonly keys: KeyFinder,
    private readonly teams: TeamFinder,
    private readonly users: UserFinder,
  ) {}

  async read(filter: SumFilter, by?: 'tag' | 'end_user'): Promise<DailySum[]> {
    const rows = await this.rows(filter, by);
    if (rows.length > MAX_ROWS)
      throw invalidRequest(
        'report_too_large',
        `The report has more than the limit of ${MAX_ROWS} rows. Ask for fewer days.`,
      );
    const keys = new Map((await this.keys.byIds([...new Set(rows.map((row) => row[2]))])).map((key) => [key.id, key]));
    const teamOf = await this.teams.labels(rows.map((row) => row[1]));
    const userOf = await this.users.labels([...keys.values()].map(({ userId }) => userId));
    return rows.map(([day, team, keyId, model, label = '', sums]) => {
      const key = keys.get(keyId);
      return {
        day,
        model,
        token: key?.token ?? keyId,
        key,
        team: teamOf(team),
        user: userOf(key?.userId ?? null),
        label,
        sums,
      };
    });
  }

  private async rows(filter: SumFilter, by: 'tag' | 'end_user' | undefined): Promise<Row[]> {
    const page = { after: undefined, limit: MAX_ROWS + 1 };
    if (by === 'end_user') {
      const rows = await this.reports.byEndUser({ ...filter, ...page });
      return rows.map((row) => [row.day, row.team, row.key_id, row.model, row.end_user, row]);
    }
    const groups: Grouping[] = ['day', 'team', 'key', 'model', ...(by ? [by] : [])];
    const report = await this.reports.usage(filter, { groups, ...page });
    return report.groups.map(
      ({ values: [day, team, key, model, tag], sums }) => [day, team, key, model, tag, sums] as Row,
    );
  }
}

export function sumOf(rows: readonly DailySum[], name: keyof UsageTotals): number {
  return rows.reduce((total, { sums }) => total + sums[name], 0);
}
