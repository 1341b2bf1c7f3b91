import { Injectable } from '@nestjs/common';
import { AccountStore, NamedAccountEditor } from '@sluice/accounts';
import type { Principal } from '@sluice/auth';
import type { NamedKind } from '@sluice/config';
import { CompanyViews, type CompanyView } from './company-views';

/** Changes the organization, a tag or a provider budget in one transaction, and returns its view. */
@Injectable()
export class CompanyChanges {
  constructor(
    private readonly store: AccountStore,
    private readonly editor: NamedAccountEditor,
    private readonly views: CompanyViews,
  ) {}

  async save<Kind extends NamedKind>(
    { keyId }: Principal,
    kind: Kind,
    name: string,
    fields: object,
    mode?: 'create' | 'update',
  ): Promise<CompanyView[Kind]> {
    return this.views.ofRow(
      kind,
      await this.store.transaction(keyId, (change) => this.editor.save(change, kind, name, fields, mode)),
    );
  }

  async delete<Kind extends NamedKind>({ keyId }: Principal, kind: Kind, name: string): Promise<CompanyView[Kind]> {
    return this.views.ofRow(
      kind,
      await this.store.transaction(keyId, (change) => this.editor.delete(change, kind, name)),
    );
  }
}
