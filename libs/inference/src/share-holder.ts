import { Principal } from '@sluice/auth';

/** The tenant whose share of the replica a request uses. The master key is the operator's own, and may use all of it. */
export function shareHolderOf({ tenant }: Principal): string | undefined {
  return tenant === Principal.MASTER.tenant ? undefined : tenant;
}
