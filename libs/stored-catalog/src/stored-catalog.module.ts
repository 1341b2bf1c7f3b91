import { Module } from '@nestjs/common';
import { AccountsModule } from '@sluice/accounts';
import { EncryptionModule } from '@sluice/encryption';
import { StorageModule } from '@sluice/storage';
import { CatalogEditor } from './catalog-editor';
import { CatalogHistory } from './catalog-history';
import { EntryCodec } from './entry-codec';
import { ProviderUses } from './provider-uses';
import { StoredCatalog } from './stored-catalog';

@Module({
  imports: [AccountsModule, EncryptionModule, StorageModule],
  providers: [CatalogEditor, CatalogHistory, EntryCodec, ProviderUses, StoredCatalog],
  exports: [CatalogEditor, CatalogHistory, StoredCatalog],
})
export class StoredCatalogModule {}
