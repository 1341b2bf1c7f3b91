import { Controller, Get, Header, HttpCode, Post } from '@nestjs/common';
import { Access } from '@sluice/auth';
import { Fields } from '../../accounts/fields';
import { CurrentActor, RequestFields, requiredList, type Actor } from '../request-input';
import { UserChanges } from './user-changes';
import { UserLists } from './user-lists';

@Controller('user')
export class UsersController {
  constructor(
    private readonly changes: UserChanges,
    private readonly lists: UserLists,
  ) {}

  @Post('new')
  @Access('admin')
  @HttpCode(200)
  @Header('cache-control', 'no-store')
  async create(@CurrentActor() actor: Actor, @RequestFields() body: Fields): Promise<object> {
    return this.changes.create(actor, body);
  }

  @Post('update')
  @Access('admin')
  @HttpCode(200)
  async update(@CurrentActor() actor: Actor, @RequestFields() body: Fields): Promise<object> {
    return this.changes.update(actor, body);
  }

  @Post('delete')
  @Access('admin')
  @HttpCode(200)
  @Header('content-type', 'application/json')
  async delete(@CurrentActor() actor: Actor, @RequestFields() body: Fields): Promise<number> {
    const ids = requiredList(body, 'user_ids');
    await this.changes.delete(actor, ids);
    return ids.length;
  }

  @Get('info')
  @Access('viewer')
  async info(@CurrentActor() { principal }: Actor, @RequestFields() query: Fields): Promise<object> {
    const id = query.text('user_id');
    query.refuseUnread();
    return this.lists.info(principal, id);
  }

  @Get('list')
  @Access('viewer')
  async list(@CurrentActor() { principal }: Actor, @RequestFields() query: Fields): Promise<object> {
    return this.lists.list(principal, query);
  }
}
