import { IsIn, IsOptional } from 'class-validator';
import { IsLabel, SESSION_ROLES, mustBe, type SessionRole } from '@sluice/config';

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
  @IsIn(SESSION_ROLES, mustBe(`one of ${SESSION_ROLES.join(', ')}`)) role!: SessionRole;
  @IsOptional() @IsLabel(64) team?: string | null;
}

/** The user of a person who has signed in, and the credentials that they may make for themselves. */
export class OwnUser {
  id!: string;
  email!: string | null;
  teams!: string[];
  /** True if the person belongs to no team, and may have keys and logins without one. */
  team_optional!: boolean;
  max_keys!: number;
  max_key_days!: number;
}

export class MeView extends Seat {
  /** The principal's id, as it appears in the audit trail and the ledger. */
  id!: string;
  name!: string;
  method!: 'key' | 'master_key' | 'oidc';
  /** Every role that the principal may switch to, including the current one. */
  seats!: Seat[];
  /** Null unless the person used single sign-on. */
  user!: OwnUser | null;
  /** With a session cookie, every request other than a GET must send this token in the header `x-sluice-csrf`. */
  csrf_token!: string | null;
  /** When the session expires. */
  expires_at!: string | null;
}
