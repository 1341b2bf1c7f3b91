import { Principal } from '@sluice/auth';

/** Returns the tenant whose share of the replica a call uses, or `undefined` for the master key, which may use it all. */
export function shareHolderOf({ tenant }: Principal): string | undefined {
  return tenant === Principal.MASTER.tenant ? undefined : tenant;
}
