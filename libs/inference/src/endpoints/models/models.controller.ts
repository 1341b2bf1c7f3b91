import { Controller, Get, Headers, Param, Query } from '@nestjs/common';
import { Access, CurrentPrincipal, type Principal } from '@sluice/auth';
import { codexCatalog } from './codex-catalog';
import { forAnthropic, forOpenai } from './model-formats';
import { ModelList } from './model-list';

@Controller(['v1/models', 'models'])
export class ModelsController {
  constructor(private readonly models: ModelList) {}

  @Get()
  @Access('key')
  async list(
    @CurrentPrincipal() principal: Principal,
    @Headers('anthropic-version') anthropic?: string,
    @Query('client_version') codexVersion?: unknown,
    @Query('catalog') catalog?: unknown,
  ): Promise<object> {
    const models = await this.models.all(principal);
    if (codexVersion !== undefined || catalog === 'codex') return codexCatalog(models, catalog === 'codex');
    if (anthropic === undefined) return { object: 'list', data: models.map(forOpenai) };
    const ends = { first_id: models[0]?.id ?? null, last_id: models.at(-1)?.id ?? null };
    return { object: 'list', data: models.map(forAnthropic), has_more: false, ...ends };
  }

  /** This route has a wildcard, because model names contain slashes and not every client escapes them. */
  @Get('*')
  @Access('key')
  async retrieve(
    @CurrentPrincipal() principal: Principal,
    @Param('*') id: string,
    @Headers('anthropic-version') anthropic?: string,
  ): Promise<object> {
    const model = await this.models.one(id, principal);
    return anthropic === undefined ? forOpenai(model) : forAnthropic(model);
  }
}
