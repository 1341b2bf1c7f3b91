import { IsInt, IsOptional, Matches, Max, Min } from 'class-validator';
import { IsLabel, mustBe } from '@sluice/config';

const PORT = mustBe('a port from 1024 to 65535');

export class NewLogin {
  /** The SHA-256 of the terminal's verifier, in base64url. */
  @Matches(/^[\w-]{43}$/, mustBe('the challenge in the link that "sluice login" printed')) challenge!: string;
  /** One of the user's teams. It can be left out unless the user has several. */
  @IsOptional() @IsLabel(64) team?: string | null;
  /** The name of the terminal's machine. */
  @IsOptional() @IsLabel(64) name?: string | null;
  /** The port on which the terminal waits, if it is on the browser's machine. */
  @IsOptional() @IsInt(PORT) @Min(1024, PORT) @Max(65535, PORT) port?: number | null;
}

export class LoginQuery {
  /** A user's id. Only an admin can name another user. */
  @IsOptional() @IsLabel(64) user?: string;
}

export class LoginView {
  id!: string;
  user!: string;
  team!: string | null;
  name!: string | null;
  created_at!: string;
  expires_at!: string;
}

export class LoginList {
  data!: LoginView[];
}

export class LoginApproval {
  /** The code to give to the terminal. It works once, for 5 minutes, and only with the challenge's verifier. */
  code!: string;
  /** The loopback address that passes the code to the terminal, if a port was given. */
  redirect_url!: string | null;
  login!: LoginView;
}

export class LoginRedemption {
  @IsLabel(200) code!: string;
  @IsLabel(128) verifier!: string;
}

export class LoginSecret {
  @IsLabel(300) secret!: string;
}

export class RedeemedLogin extends LoginView {
  /** What the terminal exchanges for tokens until the login ends. It is shown only in this response. */
  secret!: string;
  /** The names and patterns of the models that the login may use. */
  models!: string[];
}

export class LoginToken {
  token!: string;
  expires_at!: string;
}
