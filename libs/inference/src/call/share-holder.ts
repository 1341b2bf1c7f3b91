import { Principal } from '@sluice/auth';

/** Returns the tenant whose share of the replica a call uses, or `undefined` for the master key, which may use it all. */
export function shareHolderOf({ queueLane }: Principal): string | undefined {
  return queueLane === Principal.MASTER.queueLane ? undefined : queueLane;
}
