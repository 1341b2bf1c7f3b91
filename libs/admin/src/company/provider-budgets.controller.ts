import { Body, Controller, Delete, Get, Param, Patch, Post, Query, UsePipes } from '@nestjs/common';
import { AccountStore, NamedAccountEditor } from '@sluice/accounts';
import { Access, CurrentPrincipal, Principal } from '@sluice/auth';
import { InputPipe } from '../input/input.pipe';
import { PageQuery } from '../paging.dto';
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
    private readonly store: AccountStore,
    private readonly editor: NamedAccountEditor,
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
    return this.save(principal, name, fields, 'create');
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
    return this.save(principal, name, fields, 'update');
  }

  /** Delete a provider budget */
  @Delete(':name')
  @Access('admin')
  async delete(@CurrentPrincipal() { keyId }: Principal, @Param('name') name: string): Promise<ProviderBudgetView> {
    const row = await this.store.transaction(keyId, (change) => this.editor.delete(change, 'provider', name));
    return this.views.ofRow('provider', row);
  }

  private async save(
    { keyId }: Principal,
    name: string,
    fields: object,
    mode: 'create' | 'update',
  ): Promise<ProviderBudgetView> {
    const row = await this.store.transaction(keyId, (change) =>
      this.editor.save(change, 'provider', name, fields, mode),
    );
    return this.views.ofRow('provider', row);
  }
}
