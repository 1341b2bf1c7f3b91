import { Controller, Get, Param } from '@nestjs/common';
import { Access, CurrentPrincipal, type Principal } from '@sluice/auth';
import { forGemini } from './model-formats';
import { ModelList } from './model-list';

/** The model list in Google's format. The whole list is one page. */
@Controller('v1beta/models')
export class GeminiModelsController {
  constructor(private readonly models: ModelList) {}

  @Get()
  @Access('key')
  async list(@CurrentPrincipal() principal: Principal): Promise<object> {
    return { models: (await this.models.all(principal)).map(forGemini) };
  }

  @Get('*')
  @Access('key')
  async retrieve(@CurrentPrincipal() principal: Principal, @Param('*') id: string): Promise<object> {
    return forGemini(await this.models.one(id, principal));
  }
}
