import { Body, Controller, Delete, Get, Param, Patch, Post, Query, UsePipes } from '@nestjs/common';
import { AccountStore, UserEditor } from '@sluice/accounts';
import { Access, CurrentPrincipal, Principal } from '@sluice/auth';
import { invalidRequest } from '@sluice/core';
import { InputPipe } from '../input/input.pipe';
import { UserViews } from './user-views';
import { UserChange, UserFields, UserQuery, type UserPage, type UserView } from './user.dto';

@Controller('admin/v1/users')
@UsePipes(InputPipe)
export class UsersController {
  constructor(
    private readonly views: UserViews,
    private readonly store: AccountStore,
    private readonly editor: UserEditor,
  ) {}

  /** List users */
  @Get()
  @Access('member')
  list(@CurrentPrincipal() principal: Principal, @Query() query: UserQuery): Promise<UserPage> {
    return this.views.list(principal, query);
  }

  /** Create a user */
  @Post()
  @Access('admin')
  async create(@CurrentPrincipal() principal: Principal, @Body() user: UserFields): Promise<UserView> {
    if (!user.email && !user.name) throw invalidRequest('missing_field', 'A user needs "email" or "name".', 'email');
    const row = await this.store.transaction(principal.keyId, (change) => this.editor.create(change, user));
    return this.views.ofRow(principal, row);
  }

  /** Show a user */
  @Get(':id')
  @Access('member')
  show(@CurrentPrincipal() principal: Principal, @Param('id') id: string): Promise<UserView> {
    return this.views.one(principal, id);
  }

  /** Change a user */
  @Patch(':id')
  @Access('admin')
  async update(
    @CurrentPrincipal() principal: Principal,
    @Param('id') id: string,
    @Body() fields: UserChange,
  ): Promise<UserView> {
    const row = await this.store.transaction(principal.keyId, async (change) =>
      this.editor.update(change, await this.editor.find(change, id), fields),
    );
    return this.views.ofRow(principal, row);
  }

  /** Delete a user, and revoke the user's keys */
  @Delete(':id')
  @Access('admin')
  async delete(@CurrentPrincipal() principal: Principal, @Param('id') id: string): Promise<UserView> {
    const row = await this.store.transaction(principal.keyId, async (change) =>
      this.editor.delete(change, await this.editor.find(change, id)),
    );
    return this.views.ofRow(principal, row);
  }
}
