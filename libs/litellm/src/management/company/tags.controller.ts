import { Controller, Get, HttpCode, Post } from '@nestjs/common';
import { requireAllTeams } from '@sluice/accounts';
import { Access } from '@sluice/auth';
import { Fields } from '../../accounts/fields';
import { CurrentActor, RequestFields, required, requiredList, type Actor } from '../request-input';
import { Tags } from './tags';

@Controller('tag')
export class TagsController {
  constructor(private readonly tags: Tags) {}

  @Post('new')
  @Access('admin')
  @HttpCode(200)
  async create(@CurrentActor() actor: Actor, @RequestFields() body: Fields): Promise<object> {
    return { message: 'The tag has been created.', tag: await this.tags.save(actor, body, 'create') };
  }

  @Post('update')
  @Access('admin')
  @HttpCode(200)
  async update(@CurrentActor() actor: Actor, @RequestFields() body: Fields): Promise<object> {
    return { message: 'The tag has been updated.', tag: await this.tags.save(actor, body, 'update') };
  }

  @Post('delete')
  @Access('admin')
  @HttpCode(200)
  async delete(@CurrentActor() actor: Actor, @RequestFields() body: Fields): Promise<object> {
    const name = required(body, 'name');
    body.refuseUnread();
    await this.tags.delete(actor, name);
    return { message: 'The tag has been deleted.' };
  }

  @Post('info')
  @Access('viewer')
  @HttpCode(200)
  async info(@CurrentActor() actor: Actor, @RequestFields() body: Fields): Promise<object> {
    requireAllTeams(actor.principal);
    const tags = await this.tags.list(requiredList(body, 'names'));
    return Object.fromEntries(tags.map((tag) => [tag.name, tag]));
  }

  @Get('list')
  @Access('viewer')
  async list(@CurrentActor() { principal }: Actor, @RequestFields() query: Fields): Promise<object[]> {
    requireAllTeams(principal);
    query.refuseUnread();
    return this.tags.list();
  }
}
