import { Injectable } from '@nestjs/common';
import { firstRequestIdAt, teamNameOf, timeOfRequest } from '@sluice/core';
import { S3Export } from '@sluice/exports';
import { Database, join, sql, type Insert, type Session } from '@sluice/storage';
import { deleteInBatches } from '../retention/retention.repository';

/** The logged text of one request. The prompt or the response (`answer`) is null if it is not logged. */
export interface Content {
  readonly id: string;
  readonly team: string;
  readonly prompt: string | null;
  readonly answer: string | null;
  readonly prompt_cut: number;
  readonly answer_cut: number;
  /** A JSON list with each attempt's withheld message, or null for one that has none. It is never exported. */
  readonly provider_messages: string | null;
}

export interface NewContent extends Content {
  /** False if the content must not be exported, even where content is. */
  readonly isExported: boolean;
}

const COLUMNS = ['id', 'team', 'prompt', 'answer', 'prompt_cut', 'answer_cut', 'provider_messages'] as const;

@Injectable()
export class ContentsRepository {
  constructor(
    private readonly database: Database,
    private readonly s3: S3Export,
  ) {}

  async insert(contents: readonly NewContent[]): Promise<void> {
    await this.database.use((session) =>
      this.s3.wants('contents')
        ? this.insertAndExport(session, contents)
        : session.insertAll([insertContents(contents, 'on conflict do nothing')]),
    );
  }

  /** Returns the content of a request, unless the request arrived before `since`. */
  async find(id: string, since: number): Promise<Content | undefined> {
    const query = sql`select * from sluice.contents where id = ${id} and id >= ${firstRequestIdAt(since)}`;
    return (await this.database.rows<Content>(query))[0];
  }

  deleteBefore(time: number): Promise<void> {
    return deleteInBatches(this.database, 'sluice.contents', 'id', sql`id < ${firstRequestIdAt(time)} order by id`);
  }

  /** A batch is written again if its commit was not confirmed, and must not then be exported twice. */
  private async insertAndExport(session: Session, contents: readonly NewContent[]): Promise<unknown> {
    const query = sql`select id from sluice.contents where id in (${join(contents.map(({ id }) => id))})`;
    const seen = new Set((await session.rows<{ id: string }>(query)).map(({ id }) => id));
    const fresh = contents.filter(({ id }) => seen.size < seen.add(id).size);
    const timed = fresh
      .filter(({ isExported }) => isExported)
      .map((content) => ({ ...content, time: timeOfRequest(content.id) }));
    return session.insertAll([insertContents(fresh, ''), this.s3.lines('contents', timed, toLine)]);
  }
}

function insertContents(contents: readonly Content[], then: string): Insert {
  const rows = contents.map((content) => COLUMNS.map((column) => content[column]));
  return { table: 'sluice.contents', columns: COLUMNS, then, rows };
}

function toLine({ id, time, team, prompt, answer, prompt_cut, answer_cut }: Content & { time: number }): object {
  const cuts = { prompt_cut: prompt_cut === 1, answer_cut: answer_cut === 1 };
  return { id, time: new Date(time).toISOString(), team: teamNameOf(team), prompt, answer, ...cuts };
}
