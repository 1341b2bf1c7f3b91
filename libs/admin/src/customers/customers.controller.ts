import { Body, Controller, Delete, Get, Param, Patch, Post, Query, UsePipes } from '@nestjs/common';
import { AccountStore, CustomerEditor } from '@sluice/accounts';
import { Access, CurrentPrincipal, Principal } from '@sluice/auth';
import { InputPipe } from '../input/input.pipe';
import { CustomerViews } from './customer-views';
import {
  CustomerChange,
  CustomerKey,
  CustomerLookup,
  CustomerQuery,
  NewCustomer,
  type CustomerPage,
  type CustomerView,
} from './customer.dto';

@Controller('admin/v1/customers')
@UsePipes(InputPipe)
export class CustomersController {
  constructor(
    private readonly views: CustomerViews,
    private readonly store: AccountStore,
    private readonly editor: CustomerEditor,
  ) {}

  /** List the customers that have stored settings */
  @Get()
  @Access('viewer')
  list(@CurrentPrincipal() principal: Principal, @Query() query: CustomerQuery): Promise<CustomerPage> {
    return this.views.list(principal, query);
  }

  /** Store settings for a customer */
  @Post()
  @Access('admin')
  async create(@CurrentPrincipal() { keyId }: Principal, @Body() customer: NewCustomer): Promise<CustomerView> {
    const { id, team, ...fields } = customer;
    return this.views.ofRow(
      await this.store.transaction(keyId, (change) => this.editor.create(change, id, team ?? undefined, fields)),
    );
  }

  /** Show a customer */
  @Get(':id')
  @Access('viewer')
  show(
    @CurrentPrincipal() principal: Principal,
    @Param('id') id: string,
    @Query() query: CustomerLookup,
  ): Promise<CustomerView> {
    return this.views.one(principal, id, query);
  }

  /** Change a customer */
  @Patch(':id')
  @Access('admin')
  async update(
    @CurrentPrincipal() { keyId }: Principal,
    @Param('id') id: string,
    @Query() { team }: CustomerKey,
    @Body() fields: CustomerChange,
  ): Promise<CustomerView> {
    const row = await this.store.transaction(keyId, async (change) =>
      this.editor.update(change, await this.editor.find(change, id, team), fields),
    );
    return this.views.ofRow(row);
  }

  /** Delete a customer's settings, so that the defaults apply to it again */
  @Delete(':id')
  @Access('admin')
  async delete(
    @CurrentPrincipal() { keyId }: Principal,
    @Param('id') id: string,
    @Query() { team }: CustomerKey,
  ): Promise<CustomerView> {
    const row = await this.store.transaction(keyId, async (change) =>
      this.editor.delete(change, await this.editor.find(change, id, team)),
    );
    return this.views.ofRow(row);
  }
}
