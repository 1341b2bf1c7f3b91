import type { AccountTransaction } from './account-transaction';

/** Lets an adapter, such as the LiteLLM management API, take part in an edit. */
export interface EditHook<Row> {
  /**
   * Runs inside the edit's transaction, before anything is saved. Throwing rolls the transaction back. A creation or
   * an update adds the returned fields to its input.
   */
  prepare?(transaction: AccountTransaction, id: string, before: Row | undefined): Promise<object>;
}
