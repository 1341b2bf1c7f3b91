import { IsIn, IsOptional } from 'class-validator';
import { IsLabel, ROLES, mustBe, type Role, type SessionRole } from '@sluice/config';

export class SignInOptions {
  /** Where a browser begins single sign-on. Null if that is not set up. */
  oidc_url!: string | null;
}

export class MasterKeySignIn {
  @IsLabel(4096) master_key!: string;
}

/** A role, and the team that it is confined to. */
export class Seat {
  role!: SessionRole;
  team!: string | null;
}

export class SeatChoice {
  @IsIn(ROLES, mustBe(`one of ${ROLES.join(', ')}`)) role!: Role;
  @IsOptional() @IsLabel(64) team?: string | null;
}

export class MeView extends Seat {
  /** The principal's id, as it appears in the audit trail and the ledger. */
  id!: string;
  name!: string;
  method!: 'key' | 'master_key' | 'oidc';
  /** Every role that the principal may switch to, including the current one. */
  seats!: Seat[];
  /** With a session cookie, every request other than a GET must send this token in the header `x-sluice-csrf`. */
  csrf_token!: string | null;
  /** When the session expires. */
  expires_at!: string | null;
}
