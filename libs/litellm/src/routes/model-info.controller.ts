import { Controller, Get, Query } from '@nestjs/common';
import { Access, CurrentPrincipal, type Principal } from '@sluice/auth';
import { invalidRequest } from '@sluice/core';
import { ModelInfo } from './model-info';

@Controller()
export class ModelInfoController {
  constructor(private readonly models: ModelInfo) {}

  @Get(['model/info', 'v1/model/info'])
  @Access('key')
  deployments(@CurrentPrincipal() principal: Principal, @Query('litellm_model_id') id?: unknown): object {
    const data = this.models
      .groups(principal)
      .filter(({ isAlias }) => !isAlias || id === undefined)
      .flatMap(({ name, listings }) =>
        listings.filter((listing) => (id ?? listing.id) === listing.id).map((one) => this.models.deployment(name, one)),
      );
    if (id !== undefined && data.length === 0)
      throw invalidRequest('invalid_value', 'No deployment that this key may use has that id.', 'litellm_model_id');
    return { data };
  }

  @Get('model_group/info')
  @Access('key')
  groups(@CurrentPrincipal() principal: Principal, @Query('model_group') wanted?: unknown): object {
    const groups = this.models.groups(principal).filter(({ name }) => (wanted ?? name) === name);
    return { data: groups.map((group) => this.models.group(group)) };
  }
}
