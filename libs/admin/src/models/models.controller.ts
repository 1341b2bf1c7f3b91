import { Body, Controller, Delete, Get, HttpCode, Param, Patch, Post, Query, Req, UsePipes } from '@nestjs/common';
import type { FastifyRequest } from 'fastify';
import { Access, CurrentPrincipal, Principal } from '@sluice/auth';
import { Entries } from '../catalog/entries';
import { EntryCondition, ModelChange, NewModel } from '../catalog/entry.dto';
import { InputPipe } from '../input/input.pipe';
import { PageQuery } from '../paging.dto';
import { ModelTest, type ModelTestView } from './model-test.dto';
import { ModelTests } from './model-tests';
import { ModelViews } from './model-views';
import type { ModelPage, ModelView } from './model.dto';

@Controller('admin/v1/models')
@UsePipes(InputPipe)
export class AdminModelsController {
  constructor(
    private readonly views: ModelViews,
    private readonly entries: Entries,
    private readonly tests: ModelTests,
  ) {}

  /** List models, with their targets' prices and circuit breaker states */
  @Get()
  @Access('member')
  list(@CurrentPrincipal() principal: Principal, @Query() query: PageQuery): Promise<ModelPage> {
    return this.views.list(principal, query);
  }

  /** Store a model */
  @Post()
  @Access('admin')
  async create(@CurrentPrincipal() principal: Principal, @Body() body: NewModel): Promise<ModelView> {
    return this.views.one(principal, await this.entries.create(principal.keyId, 'model', body));
  }

  /** Show a model. A slash in its name must be percent-encoded */
  @Get(':name')
  @Access('member')
  show(@CurrentPrincipal() principal: Principal, @Param('name') name: string): Promise<ModelView> {
    return this.views.one(principal, name);
  }

  /** Send a tiny request to each of a model's targets */
  @Post(':name/test')
  @HttpCode(200)
  @Access('writer')
  test(
    @CurrentPrincipal() principal: Principal,
    @Req() request: FastifyRequest,
    @Param('name') name: string,
    @Body() body: ModelTest,
  ): Promise<ModelTestView> {
    return this.tests.run(principal, request.headers, name, body);
  }

  /** Change a stored model */
  @Patch(':name')
  @Access('admin')
  async update(
    @CurrentPrincipal() principal: Principal,
    @Param('name') name: string,
    @Body() body: ModelChange,
  ): Promise<ModelView> {
    await this.entries.update(principal.keyId, 'model', name, body);
    return this.views.one(principal, name);
  }

  /** Delete a stored model */
  @Delete(':name')
  @Access('admin')
  async delete(
    @CurrentPrincipal() principal: Principal,
    @Param('name') name: string,
    @Query() condition: EntryCondition,
  ): Promise<ModelView> {
    const view = await this.views.one(principal, name);
    await this.entries.delete(principal.keyId, 'model', name, condition);
    return view;
  }
}
