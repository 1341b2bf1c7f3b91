import { Body, Controller, Delete, Get, HttpCode, Param, Patch, Post, Query, Req, UsePipes } from '@nestjs/common';
import type { FastifyRequest } from 'fastify';
import { Access, CurrentPrincipal, Principal } from '@sluice/auth';
import { Catalog, keysOfVendor } from '@sluice/catalog';
import { notFound } from '@sluice/core';
import { PRESETS } from '@sluice/providers';
import { StoredCatalog } from '@sluice/stored-catalog';
import { InputPipe } from '../input/input.pipe';
import { pageByName } from '../paging';
import { PageQuery } from '../paging.dto';
import { Entries } from './entries';
import { EntryCondition, NewProvider, ProviderChange } from './entry.dto';
import {
  ProviderTest,
  type ProviderPage,
  type ProviderTestView,
  type ProviderTypeList,
  type ProviderView,
} from './provider.dto';
import { ProviderTests } from './provider-tests';

@Controller('admin/v1')
@UsePipes(InputPipe)
export class ProvidersController {
  constructor(
    private readonly catalog: Catalog,
    private readonly stored: StoredCatalog,
    private readonly entries: Entries,
    private readonly tests: ProviderTests,
  ) {}

  /** List providers, from the config and the database */
  @Get('providers')
  @Access('admin')
  async list(@Query() query: PageQuery): Promise<ProviderPage> {
    await this.stored.refresh();
    const names = this.entries.namesWith('provider', this.catalog.current.providers);
    const { data, next_cursor } = pageByName(names, query, (name) => name);
    return { data: data.map((name) => this.view(name)), next_cursor };
  }

  /** Store a provider */
  @Post('providers')
  @Access('admin')
  async create(@CurrentPrincipal() { keyId }: Principal, @Body() body: NewProvider): Promise<ProviderView> {
    return this.view(await this.entries.create(keyId, 'provider', body));
  }

  /** Show a provider */
  @Get('providers/:name')
  @Access('admin')
  async show(@Param('name') name: string): Promise<ProviderView> {
    await this.stored.refresh();
    return this.view(name);
  }

  /** Change a stored provider */
  @Patch('providers/:name')
  @Access('admin')
  async update(
    @CurrentPrincipal() { keyId }: Principal,
    @Param('name') name: string,
    @Body() body: ProviderChange,
  ): Promise<ProviderView> {
    await this.entries.update(keyId, 'provider', name, body);
    return this.view(name);
  }

  /** Delete a stored provider */
  @Delete('providers/:name')
  @Access('admin')
  async delete(
    @CurrentPrincipal() { keyId }: Principal,
    @Param('name') name: string,
    @Query() condition: EntryCondition,
  ): Promise<ProviderView> {
    const view = await this.show(name);
    await this.entries.delete(keyId, 'provider', name, condition);
    return view;
  }

  /** List the types of provider */
  @Get('provider-types')
  @Access('admin')
  types(): ProviderTypeList {
    const data = [...PRESETS].map(([type, vendor]) => ({
      type,
      base_url: vendor.baseUrl ?? null,
      fields: keysOfVendor(type, vendor),
    }));
    return { data };
  }

  /** Test a provider, which need not be saved, and list its models */
  @Post('provider-tests')
  @HttpCode(200)
  @Access('admin')
  test(
    @CurrentPrincipal() principal: Principal,
    @Req() request: FastifyRequest,
    @Body() body: ProviderTest,
  ): Promise<ProviderTestView> {
    return this.tests.run(principal, request.headers, body);
  }

  private view(name: string): ProviderView {
    const { providers, models, drains } = this.catalog.current;
    const served = providers.find((provider) => provider.name === name);
    const entry = this.entries.view('provider', name);
    if (served === undefined && entry.definition === null) throw notFound('provider', name);
    return {
      ...entry,
      type: served?.type ?? String(entry.definition?.type),
      base_url: served?.baseUrl.replace(/\?.*/s, '') ?? null,
      models: models.flatMap((model) => (model.targets.some(({ provider }) => provider === served) ? model.name : [])),
      drained: drains.some((drain) => drain.provider === name && drain.model === undefined),
    };
  }
}
