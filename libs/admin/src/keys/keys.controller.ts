import { Body, Controller, Delete, Get, Header, HttpCode, Param, Patch, Post, Query, UsePipes } from '@nestjs/common';
import { KeyEditor } from '@sluice/accounts';
import { Access, CurrentPrincipal, Principal } from '@sluice/auth';
import { parseDuration } from '@sluice/core';
import { InputPipe } from '../input/input.pipe';
import { KeyIssuer } from '../policies/key-issuer';
import type { KeyPolicyView } from './key-accounts.dto';
import { KeyViews } from './key-views';
import { KeyChange, KeyQuery, NewKey, Rotation, type KeyPage, type KeyView, type KeyWithSecret } from './key.dto';

@Controller('admin/v1/keys')
@UsePipes(InputPipe)
export class KeysController {
  constructor(
    private readonly views: KeyViews,
    private readonly editor: KeyEditor,
    private readonly issuer: KeyIssuer,
  ) {}

  /** List keys */
  @Get()
  @Access('member')
  list(@CurrentPrincipal() principal: Principal, @Query() query: KeyQuery): Promise<KeyPage> {
    return this.views.list(principal, query);
  }

  /** Create a key */
  @Post()
  @Access('writer')
  @Header('cache-control', 'no-store')
  async create(@CurrentPrincipal() principal: Principal, @Body() key: NewKey): Promise<KeyWithSecret> {
    return this.views.withSecret(await this.issuer.create(principal, key));
  }

  /** Show a key */
  @Get(':id')
  @Access('member')
  show(@CurrentPrincipal() principal: Principal, @Param('id') id: string): Promise<KeyView> {
    return this.views.one(principal, id);
  }

  /** Show the policy of each account that applies to a key */
  @Get(':id/policy')
  @Access('member')
  policy(@CurrentPrincipal() principal: Principal, @Param('id') id: string): Promise<KeyPolicyView> {
    return this.views.policy(principal, id);
  }

  /** Change a key */
  @Patch(':id')
  @Access('writer')
  async update(
    @CurrentPrincipal() principal: Principal,
    @Param('id') id: string,
    @Body() change: KeyChange,
  ): Promise<KeyView> {
    return this.views.ofRow(await this.issuer.update(principal, id, change));
  }

  /** Give a key a new secret */
  @Post(':id/rotate')
  @Access('writer')
  @HttpCode(200)
  @Header('cache-control', 'no-store')
  async rotate(
    @CurrentPrincipal() principal: Principal,
    @Param('id') id: string,
    @Body() { grace = '' }: Rotation,
  ): Promise<KeyWithSecret> {
    return this.views.withSecret(await this.issuer.rotate(principal, id, parseDuration(grace) ?? 0));
  }

  /** Revoke a key */
  @Delete(':id')
  @Access('writer')
  async revoke(@CurrentPrincipal() principal: Principal, @Param('id') id: string): Promise<KeyView> {
    return this.views.ofRow(await this.editor.revoke(principal, id));
  }
}
