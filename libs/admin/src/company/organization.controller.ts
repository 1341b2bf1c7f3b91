import { Body, Controller, Get, Patch, UsePipes } from '@nestjs/common';
import { AccountStore, NamedAccountEditor } from '@sluice/accounts';
import { Access, CurrentPrincipal, Principal } from '@sluice/auth';
import { ORGANIZATION_ID } from '@sluice/core';
import { InputPipe } from '../input/input.pipe';
import { CompanyViews } from './company-views';
import { OrganizationChange, type OrganizationView } from './company.dto';

@Controller('admin/v1/organization')
@UsePipes(InputPipe)
export class OrganizationController {
  constructor(
    private readonly views: CompanyViews,
    private readonly store: AccountStore,
    private readonly editor: NamedAccountEditor,
  ) {}

  /** Show the organization's policy, and its defaults for users and customers */
  @Get()
  @Access('viewer')
  show(@CurrentPrincipal() principal: Principal): Promise<OrganizationView> {
    return this.views.organization(principal);
  }

  /** Change the organization, unless the config declares it */
  @Patch()
  @Access('admin')
  async update(
    @CurrentPrincipal() { keyId }: Principal,
    @Body() fields: OrganizationChange,
  ): Promise<OrganizationView> {
    const row = await this.store.transaction(keyId, (change) =>
      this.editor.save(change, 'organization', ORGANIZATION_ID, fields),
    );
    return this.views.ofRow('organization', row);
  }
}
