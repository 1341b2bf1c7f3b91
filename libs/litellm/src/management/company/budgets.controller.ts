import { Controller, Get, HttpCode, Post } from '@nestjs/common';
import { requireAllTeams } from '@sluice/accounts';
import { Access } from '@sluice/auth';
import { Fields } from '../../accounts/fields';
import { CurrentActor, RequestFields, required, requiredList, type Actor } from '../request-input';
import { Budgets } from './budgets';

@Controller('budget')
export class BudgetsController {
  constructor(private readonly budgets: Budgets) {}

  @Post('new')
  @Access('admin')
  @HttpCode(200)
  async create(@CurrentActor() actor: Actor, @RequestFields() body: Fields): Promise<object> {
    return this.budgets.create(actor, body);
  }

  @Post('update')
  @Access('admin')
  @HttpCode(200)
  async update(@CurrentActor() actor: Actor, @RequestFields() body: Fields): Promise<object> {
    return this.budgets.update(actor, body);
  }

  @Post('delete')
  @Access('admin')
  @HttpCode(200)
  async delete(@CurrentActor() actor: Actor, @RequestFields() body: Fields): Promise<object> {
    const id = required(body, 'id');
    body.refuseUnread();
    return this.budgets.delete(actor, id);
  }

  @Post('info')
  @Access('viewer')
  @HttpCode(200)
  async info(@CurrentActor() actor: Actor, @RequestFields() body: Fields): Promise<object[]> {
    requireAllTeams(actor.principal);
    return this.budgets.info(requiredList(body, 'budgets'));
  }

  @Get('list')
  @Access('viewer')
  async list(@CurrentActor() { principal }: Actor, @RequestFields() query: Fields): Promise<object[]> {
    requireAllTeams(principal);
    query.refuseUnread();
    return this.budgets.list();
  }
}
