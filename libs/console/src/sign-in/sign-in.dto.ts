import { IsIn, IsOptional } from 'class-validator';
import { IsLabel, ROLES, mustBe, type Role } from '@sluice/config';

export class SignInOptions {
  /** Where a browser begins single sign-on. Null if that is not set up. */
  oidc_url!: string | null;
}

export class MasterKeySignIn {
  @IsLabel(4096) master_key!: string;
}

/** A role, and the team that it is confined to. */
export class Seat {
  role!: Role;
  team!: string | null;
}

export class SeatChoice {
  @IsIn(ROLES, mustBe(`one of ${ROLES.join(', ')}`)) role!: Role;
  @IsOptional() @IsLabel(64) team?: string | null;
}

export class MeView extends Seat {
  /** As the audit trail and the ledger name the caller. */
  id!: string;
  name!: string;
  method!: 'key' | 'master_key' | 'oidc';
  /** All that the caller may take, the present one included. */
  seats!: Seat[];
  /** With a cookie, every method but GET needs this in the header `x-sluice-csrf`. */
  csrf_token!: string | null;
  /** When the sign-in ends. */
  expires_at!: string | null;
}
