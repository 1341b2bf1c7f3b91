import { Injectable } from '@nestjs/common';
import { firstRequestIdAt } from '@sluice/core';
import { Database, sql, type SqlValue } from '@sluice/storage';
import { deleteInBatches } from '../retention/retention.repository';

/** The logged text of one request. The prompt or the response (`answer`) is null if it is not logged. */
export interface Content {
  readonly id: string;
  readonly team: string;
  readonly prompt: string | null;
  readonly answer: string | null;
  readonly prompt_cut: number;
  readonly answer_cut: number;
}

@Injectable()
export class ContentsRepository {
  constructor(private readonly database: Database) {}

  async insert(contents: readonly Content[]): Promise<void> {
    const columns = Object.keys(contents[0] ?? {});
    const rows = contents.map((content) => Object.values(content) as SqlValue[]);
    const insert = { table: 'sluice.contents', columns, then: 'on conflict do nothing', rows };
    await this.database.use((session) => session.insertAll([insert]));
  }

  /** Returns the content of a request, unless the request arrived before `since`. */
  async find(id: string, since: number): Promise<Content | undefined> {
    const query = sql`select * from sluice.contents where id = ${id} and id >= ${firstRequestIdAt(since)}`;
    return (await this.database.rows<Content>(query))[0];
  }

  deleteBefore(time: number): Promise<void> {
    return deleteInBatches(this.database, 'sluice.contents', 'id', sql`id < ${firstRequestIdAt(time)} order by id`);
  }
}
