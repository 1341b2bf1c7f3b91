import { Injectable } from '@nestjs/common';
import { deleteInBatches } from '@sluice/ledger';
import { Database, DatabaseError, sql, type Insert } from '@sluice/storage';

/** The budget alerts that have been raised. */
@Injectable()
export class AlertsRepository {
  constructor(private readonly database: Database) {}

  /** Stores an alert and its webhook message in one transaction. Returns false if the alert was already raised. */
  async insertOnce(id: string, message: Insert): Promise<boolean> {
    try {
      return await this.database.use(async (session) => {
        if ((await session.rows(sql`select 1 from sluice.alerts where id = ${id}`)).length > 0) return false;
        const alert = { table: 'sluice.alerts', columns: ['id', 'time'], then: '', rows: [[id, Date.now()]] };
        await session.insertAll([alert, message]);
        return true;
      });
    } catch (error) {
      // If another replica was quicker, the insert is refused as a duplicate.
      if (error instanceof DatabaseError && error.fault === 'data') return false;
      throw error;
    }
  }

  deleteBefore(time: number): Promise<void> {
    return deleteInBatches(this.database, 'sluice.alerts', 'id', sql`time < ${time}`);
  }
}
