import { Module } from '@nestjs/common';
import { APP_GUARD } from '@nestjs/core';
import { AccountsModule } from '@sluice/accounts';
import { StorageModule } from '@sluice/storage';
import { AccessGuard } from './access.guard';
import { Authenticator } from './authenticator';
import { JwtAccounts } from './jwt-accounts';
import { LoginTokens } from './login-tokens';
import { MasterKey } from './master-key';
import { Principals } from './principals';
import { SessionAuthenticator } from './session-authenticator';

@Module({
  imports: [AccountsModule, StorageModule],
  providers: [
    Authenticator,
    JwtAccounts,
    LoginTokens,
    MasterKey,
    Principals,
    SessionAuthenticator,
    { provide: APP_GUARD, useClass: AccessGuard },
  ],
  exports: [Authenticator, LoginTokens, MasterKey, Principals, SessionAuthenticator],
})
export class AuthModule {}
