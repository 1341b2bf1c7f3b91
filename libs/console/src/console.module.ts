import { Module } from '@nestjs/common';
import { AccountsModule } from '@sluice/accounts';
import { Payers } from '@sluice/admin';
import { AuthModule } from '@sluice/auth';
import { HttpServerModule } from '@sluice/http-server';
import { InferenceModule } from '@sluice/inference';
import { McpModule } from '@sluice/mcp';
import { StorageModule } from '@sluice/storage';
import { McpConnectionsController } from './connections/connections.controller';
import { Logins } from './logins/logins';
import { LoginsController } from './logins/logins.controller';
import { TerminalController } from './logins/terminal.controller';
import { IdentityProvider } from './oidc/identity-provider';
import { OidcController } from './oidc/oidc.controller';
import { SignInUsers } from './oidc/sign-in-users';
import { Pages } from './pages/pages';
import { PlaygroundController } from './playground/playground.controller';
import { Cookies } from './sign-in/cookies';
import { MeController } from './sign-in/me.controller';
import { Roles } from './sign-in/roles';
import { SessionRepository } from './sign-in/session.repository';
import { SignInController } from './sign-in/sign-in.controller';
import { Sessions } from './sign-in/sessions';

@Module({
  imports: [AccountsModule, AuthModule, HttpServerModule, InferenceModule, McpModule, StorageModule],
  controllers: [
    SignInController,
    OidcController,
    MeController,
    LoginsController,
    TerminalController,
    PlaygroundController,
    McpConnectionsController,
  ],
  providers: [Payers, Cookies, IdentityProvider, Logins, Pages, Roles, SessionRepository, Sessions, SignInUsers],
})
export class ConsoleModule {}
