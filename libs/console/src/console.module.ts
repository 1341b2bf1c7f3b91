import { Module } from '@nestjs/common';
import { AccountsModule } from '@sluice/accounts';
import { AuthModule } from '@sluice/auth';
import { HttpServerModule } from '@sluice/http-server';
import { InferenceModule } from '@sluice/inference';
import { StorageModule } from '@sluice/storage';
import { IdentityProvider } from './oidc/identity-provider';
import { OidcController } from './oidc/oidc.controller';
import { Pages } from './pages/pages';
import { PlaygroundController } from './playground/playground.controller';
import { Cookies } from './sign-in/cookies';
import { MeController } from './sign-in/me.controller';
import { Seats } from './sign-in/seats';
import { SignInStore } from './sign-in/sign-in-store';
import { SignInController } from './sign-in/sign-in.controller';
import { SignIns } from './sign-in/sign-ins';

@Module({
  imports: [AccountsModule, AuthModule, HttpServerModule, InferenceModule, StorageModule],
  controllers: [SignInController, OidcController, MeController, PlaygroundController],
  providers: [Cookies, IdentityProvider, Pages, Seats, SignInStore, SignIns],
})
export class ConsoleModule {}
