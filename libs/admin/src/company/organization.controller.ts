import { Body, Controller, Get, Patch, UsePipes } from '@nestjs/common';
import { Access, CurrentPrincipal, Principal } from '@sluice/auth';
import { ORGANIZATION_ID } from '@sluice/core';
import { InputPipe } from '../input/input.pipe';
import { CompanyChanges } from './company-changes';
import { CompanyViews } from './company-views';
import { OrganizationChange, type OrganizationView } from './company.dto';

@Controller('admin/v1/organization')
@UsePipes(InputPipe)
export class OrganizationController {
  constructor(
    private readonly views: CompanyViews,
    private readonly changes: CompanyChanges,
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
  update(@CurrentPrincipal() principal: Principal, @Body() fields: OrganizationChange): Promise<OrganizationView> {
    return this.changes.save(principal, 'organization', ORGANIZATION_ID, fields);
  }
}
