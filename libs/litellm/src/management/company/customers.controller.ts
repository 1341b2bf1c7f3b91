import { Controller, Get, HttpCode, Post } from '@nestjs/common';
import { requireAllTeams } from '@sluice/accounts';
import { Access } from '@sluice/auth';
import { Fields } from '../../accounts/fields';
import { CurrentActor, RequestFields, required, requiredList, type Actor } from '../request-input';
import { Customers } from './customers';

@Controller(['customer', 'end_user'])
export class CustomersController {
  constructor(private readonly customers: Customers) {}

  @Post('new')
  @Access('admin')
  @HttpCode(200)
  async create(@CurrentActor() actor: Actor, @RequestFields() body: Fields): Promise<object> {
    return this.customers.create(actor, body);
  }

  @Post('update')
  @Access('admin')
  @HttpCode(200)
  async update(@CurrentActor() actor: Actor, @RequestFields() body: Fields): Promise<object> {
    return this.customers.update(actor, body);
  }

  @Post('block')
  @Access('admin')
  @HttpCode(200)
  async block(@CurrentActor() actor: Actor, @RequestFields() body: Fields): Promise<object> {
    return { blocked_users: await this.customers.block(actor, requiredList(body, 'user_ids'), true) };
  }

  @Post('unblock')
  @Access('admin')
  @HttpCode(200)
  async unblock(@CurrentActor() actor: Actor, @RequestFields() body: Fields): Promise<object> {
    await this.customers.block(actor, requiredList(body, 'user_ids'), false);
    // LiteLLM returns what is left of `blocked_user_list`, a setting that Sluice does not have.
    return { blocked_users: [] };
  }

  @Post('delete')
  @Access('admin')
  @HttpCode(200)
  async delete(@CurrentActor() actor: Actor, @RequestFields() body: Fields): Promise<object> {
    const ids = requiredList(body, 'user_ids');
    await this.customers.delete(actor, ids);
    return { deleted_customers: ids.length, message: 'The customers have been deleted.' };
  }

  @Get('info')
  @Access('viewer')
  async info(@CurrentActor() { principal }: Actor, @RequestFields() query: Fields): Promise<object> {
    requireAllTeams(principal);
    const id = required(query, 'end_user_id');
    query.refuseUnread();
    return this.customers.info(id);
  }

  @Get('list')
  @Access('viewer')
  async list(@CurrentActor() { principal }: Actor, @RequestFields() query: Fields): Promise<object[]> {
    requireAllTeams(principal);
    query.refuseUnread();
    return this.customers.list();
  }
}
