import { Body, Controller, Delete, Get, Param, Patch, Post, Query, UsePipes } from '@nestjs/common';
import { Access, CurrentPrincipal, Principal } from '@sluice/auth';
import { InputPipe } from '../input/input.pipe';
import { PageQuery } from '../paging.dto';
import { CompanyChanges } from './company-changes';
import { CompanyViews } from './company-views';
import { NewTag, TagChange, type TagPage, type TagView } from './company.dto';

@Controller('admin/v1/tags')
@UsePipes(InputPipe)
export class TagsController {
  constructor(
    private readonly views: CompanyViews,
    private readonly changes: CompanyChanges,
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
    return this.changes.save(principal, 'tag', name, fields, 'create');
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
    return this.changes.save(principal, 'tag', name, fields, 'update');
  }

  /** Delete a tag's settings */
  @Delete(':name')
  @Access('admin')
  delete(@CurrentPrincipal() principal: Principal, @Param('name') name: string): Promise<TagView> {
    return this.changes.delete(principal, 'tag', name);
  }
}
