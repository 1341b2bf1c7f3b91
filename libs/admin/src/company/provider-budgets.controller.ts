import { Body, Controller, Delete, Get, Param, Patch, Post, Query, UsePipes } from '@nestjs/common';
import { Access, CurrentPrincipal, Principal } from '@sluice/auth';
import { InputPipe } from '../input/input.pipe';
import { PageQuery } from '../paging.dto';
import { CompanyChanges } from './company-changes';
import { CompanyViews } from './company-views';
import {
  NewProviderBudget,
  ProviderBudgetChange,
  type ProviderBudgetPage,
  type ProviderBudgetView,
} from './company.dto';

@Controller('admin/v1/provider-budgets')
@UsePipes(InputPipe)
export class ProviderBudgetsController {
  constructor(
    private readonly views: CompanyViews,
    private readonly changes: CompanyChanges,
  ) {}

  /** List provider budgets */
  @Get()
  @Access('viewer')
  list(@CurrentPrincipal() principal: Principal, @Query() query: PageQuery): Promise<ProviderBudgetPage> {
    return this.views.list(principal, 'provider', query);
  }

  /** Give a provider, or several together, a budget */
  @Post()
  @Access('admin')
  create(
    @CurrentPrincipal() principal: Principal,
    @Body() { name, ...fields }: NewProviderBudget,
  ): Promise<ProviderBudgetView> {
    return this.changes.save(principal, 'provider', name, fields, 'create');
  }

  /** Show a provider budget */
  @Get(':name')
  @Access('viewer')
  show(@CurrentPrincipal() principal: Principal, @Param('name') name: string): Promise<ProviderBudgetView> {
    return this.views.one(principal, 'provider', name);
  }

  /** Change a provider budget */
  @Patch(':name')
  @Access('admin')
  update(
    @CurrentPrincipal() principal: Principal,
    @Param('name') name: string,
    @Body() fields: ProviderBudgetChange,
  ): Promise<ProviderBudgetView> {
    return this.changes.save(principal, 'provider', name, fields, 'update');
  }

  /** Delete a provider budget */
  @Delete(':name')
  @Access('admin')
  delete(@CurrentPrincipal() principal: Principal, @Param('name') name: string): Promise<ProviderBudgetView> {
    return this.changes.delete(principal, 'provider', name);
  }
}
