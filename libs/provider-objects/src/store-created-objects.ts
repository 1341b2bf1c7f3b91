import type { LedgerWriter } from '@sluice/ledger';
import { objectsCreatedBy } from './object-row';
import { insertObjects } from './objects.repository';

/** Has the writer store the objects that requests created, in the same transaction as the requests. */
export function storeCreatedObjects(writer: LedgerWriter): void {
  writer.alsoInsert((rows) =>
    insertObjects(rows.filter(({ details }) => details !== undefined).flatMap(objectsCreatedBy)),
  );
}
