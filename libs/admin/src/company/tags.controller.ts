import { Body, Controller, Delete, Get, Param, Patch, Post, Query, UsePipes } from '@nestjs/common';
import { AccountStore, NamedAccountEditor } from '@sluice/accounts';
import { Access, CurrentPrincipal, Principal } from '@sluice/auth';
import { InputPipe } from '../input/input.pipe';
import { PageQuery } from '../paging.dto';
import { CompanyViews } from './company-views';
import { NewTag, TagChange, type TagPage, type TagView } from './company.dto';

@Controller('admin/v1/tags')
@UsePipes(InputPipe)
export class TagsController {
  constructor(
    private readonly views: CompanyViews,
    private readonly store: AccountStore,
    private readonly editor: NamedAccountEditor,
  ) {}

  /** List the tags that have settings */
  @Get()
  @Access('viewer')
  list(@CurrentPrincipal() principal: Principal, @Query() query: PageQuery): Promise<TagPage> {
    return this.views.list(principal, 'tag', query);
  }

  /** Give a tag a budget, limits or a block */
  @Post()
  @Access('admin')
  create(@CurrentPrincipal() principal: Principal, @Body() { name, ...fields }: NewTag): Promise<TagView> {
    return this.save(principal, name, fields, 'create');
  }

  /** Show a tag */
  @Get(':name')
  @Access('viewer')
  show(@CurrentPrincipal() principal: Principal, @Param('name') name: string): Promise<TagView> {
    return this.views.one(principal, 'tag', name);
  }

  /** Change a tag */
  @Patch(':name')
  @Access('admin')
  update(
    @CurrentPrincipal() principal: Principal,
    @Param('name') name: string,
    @Body() fields: TagChange,
  ): Promise<TagView> {
    return this.save(principal, name, fields, 'update');
  }

  /** Delete a tag's settings */
  @Delete(':name')
  @Access('admin')
  async delete(@CurrentPrincipal() { keyId }: Principal, @Param('name') name: string): Promise<TagView> {
    const row = await this.store.transaction(keyId, (change) => this.editor.delete(change, 'tag', name));
    return this.views.ofRow('tag', row);
  }

  private async save({ keyId }: Principal, name: string, fields: object, mode: 'create' | 'update'): Promise<TagView> {
    const row = await this.store.transaction(keyId, (change) => this.editor.save(change, 'tag', name, fields, mode));
    return this.views.ofRow('tag', row);
  }
}
