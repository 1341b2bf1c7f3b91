import { Module } from '@nestjs/common';
import { AccountsModule } from '@sluice/accounts';
import { EncryptionModule } from '@sluice/encryption';
import { StorageModule } from '@sluice/storage';
import { ClientRepository } from './client.repository';
import { ConnectionRepository } from './connection.repository';
import { Connections } from './connections';
import { Discovery } from './discovery';
import { OauthClients } from './oauth-clients';
import { OauthHttp } from './oauth-http';
import { Refresher } from './refresher';
import { ServerCredentials } from './server-credentials';
import { SharedTokens } from './shared-tokens';
import { TokenEndpoint } from './token-endpoint';
import { UserTokens } from './user-tokens';

@Module({
  imports: [AccountsModule, EncryptionModule, StorageModule],
  providers: [
    ...[ServerCredentials, SharedTokens, UserTokens, Refresher, Connections, ConnectionRepository],
    ...[OauthClients, ClientRepository, Discovery, TokenEndpoint, OauthHttp],
  ],
  exports: [ServerCredentials],
})
export class CredentialsModule {}
