import { Module } from '@nestjs/common';
import { APP_GUARD } from '@nestjs/core';
import { AccountsModule } from '@sluice/accounts';
import { AccessGuard } from './access.guard';
import { Authenticator } from './authenticator';
import { MasterKey } from './master-key';
import { Principals } from './principals';
import { SessionAuthenticator } from './session-authenticator';

@Module({
  imports: [AccountsModule],
  providers: [
    Authenticator,
    MasterKey,
    Principals,
    SessionAuthenticator,
    { provide: APP_GUARD, useClass: AccessGuard },
  ],
  exports: [Authenticator, MasterKey, Principals, SessionAuthenticator],
})
export class AuthModule {}
