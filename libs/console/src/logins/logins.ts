import { hash, randomBytes } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import {
  AccountDirectory,
  AccountStore,
  LoginRepository,
  UserEditor,
  chooseOwnTeam,
  isStopped,
  newFields,
  teamsOf,
  type LoginRow,
  type Requester,
} from '@sluice/accounts';
import { newLoginSecret, unauthorised } from '@sluice/auth';
import { ConfigStore } from '@sluice/config';
import { isoTime, teamNameOf } from '@sluice/core';
import { Database } from '@sluice/storage';
import { userStopped } from '../sign-in/sessions';
import { newToken } from '../sign-in/tokens';
import type { LoginView, NewLogin } from './login.dto';

const CODE_TTL_MS = 5 * 60_000;

/**
 * Begins and ends logins from a terminal. The browser that approves a login gets a code, which the terminal must
 * present with its verifier, as in PKCE. Nothing is stored before the approval, and approving somebody else's link
 * gives that person nothing, because the code stays with the browser.
 */
@Injectable()
export class Logins {
  private readonly repository: LoginRepository;

  constructor(
    private readonly config: ConfigStore,
    private readonly database: Database,
    private readonly directory: AccountDirectory,
    private readonly store: AccountStore,
    private readonly users: UserEditor,
  ) {
    this.repository = new LoginRepository(database);
  }

  approve(requester: Requester, userId: string, input: NewLogin): Promise<{ code: string; row: LoginRow }> {
    return this.store.transaction(requester.keyId, async (change) => {
      const user = await this.users.find(change, userId);
      if (isStopped(user)) throw userStopped();
      const team = chooseOwnTeam(requester, teamsOf(user, this.directory), input.team);
      const id = `login_${randomBytes(10).toString('hex')}`;
      const code = `${id}.${randomBytes(16).toString('hex')}`;
      const row: LoginRow = {
        id,
        user_id: user.id,
        team: team?.id ?? null,
        name: input.name ?? null,
        approval: approvalOf(code, input.challenge),
        secret_hash: null,
        salt: newToken(),
        created_at: change.time,
        expires_at: change.time + this.config.current.settings.loginTtl,
        ended_at: null,
      };
      await LoginRepository.insert(change.session, row);
      const changes = newFields({ login: id, name: row.name, expires_at: isoTime(row.expires_at) });
      await change.saveUser(user, { action: 'login.create', changes }, row.team);
      return { code, row };
    });
  }

  async redeem(code: string, verifier: string): Promise<{ secret: string; row: LoginRow }> {
    const row = await this.find(code.split('.')[0] as string);
    const approval = approvalOf(code, hash('sha256', verifier, 'base64url'));
    if (row?.approval === approval) {
      const secret = newLoginSecret(row);
      const isRedeemed = await this.database.use((session) =>
        LoginRepository.redeem(session, row.id, approval, hash('sha256', secret), Date.now() - CODE_TTL_MS),
      );
      if (isRedeemed) return { secret, row };
    }
    throw unauthorised('invalid_code', 'The code is wrong, has been used, has expired, or is for another terminal.');
  }

  async find(id: string): Promise<LoginRow | undefined> {
    return (await this.repository.findByIds([id]))[0];
  }

  list(userId: string): Promise<LoginRow[]> {
    return this.repository.listWorking(userId, Date.now());
  }

  /** Ends a login and its tokens. Doing so again changes nothing. */
  end(actor: string, { id, user_id, team }: LoginRow): Promise<void> {
    return this.store.transaction(actor, async (change) => {
      const [current] = await new LoginRepository(change.session).findByIds([id]);
      if (current?.ended_at !== null) return;
      await LoginRepository.end(change.session, user_id, id, change.time);
      const event = { action: 'login.revoke', changes: { login: { from: id, to: null } } };
      await change.saveUser(await this.users.find(change, user_id), event, team);
    });
  }
}

export function toLoginView({ id, user_id, team, name, created_at, expires_at }: LoginRow): LoginView {
  return {
    id,
    user: user_id,
    team: team && teamNameOf(team),
    name,
    created_at: new Date(created_at).toISOString(),
    expires_at: new Date(expires_at).toISOString(),
  };
}

function approvalOf(code: string, challenge: string): string {
  return hash('sha256', `${code} ${challenge}`);
}
