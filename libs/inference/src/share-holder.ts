import { Caller } from '@sluice/auth';

/** The tenant whose share of the replica a request uses. The master key is the operator's own, and may use all of it. */
export function shareHolderOf({ tenant }: Caller): string | undefined {
  return tenant === Caller.MASTER.tenant ? undefined : tenant;
}
