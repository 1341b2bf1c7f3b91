import { Controller, Get, UseInterceptors } from '@nestjs/common';
import { CompleteUntil } from '@sluice/admin';
import { Access } from '@sluice/auth';
import { Fields } from '../../accounts/fields';
import { CurrentActor, RequestFields, type Actor } from '../request-input';
import { DailyActivity } from './daily-activity';
import { SpendLogs } from './spend-logs';

@Controller()
@UseInterceptors(CompleteUntil)
export class SpendController {
  constructor(
    private readonly logs: SpendLogs,
    private readonly activity: DailyActivity,
  ) {}

  @Get('spend/logs')
  @Access('viewer')
  unpaged(@CurrentActor() { principal }: Actor, @RequestFields() query: Fields): Promise<object> {
    return this.logs.unpaged(principal, query);
  }

  @Get('spend/logs/v2')
  @Access('viewer')
  paged(@CurrentActor() { principal }: Actor, @RequestFields() query: Fields): Promise<object> {
    return this.logs.paged(principal, query);
  }

  @Get('user/daily/activity')
  @Access('viewer')
  byUser(@CurrentActor() { principal }: Actor, @RequestFields() query: Fields): Promise<object> {
    return this.activity.report(principal, 'user', query);
  }

  @Get('team/daily/activity')
  @Access('viewer')
  byTeam(@CurrentActor() { principal }: Actor, @RequestFields() query: Fields): Promise<object> {
    return this.activity.report(principal, 'team', query);
  }

  @Get('tag/daily/activity')
  @Access('viewer')
  byTag(@CurrentActor() { principal }: Actor, @RequestFields() query: Fields): Promise<object> {
    return this.activity.report(principal, 'tag', query);
  }

  @Get(['customer/daily/activity', 'end_user/daily/activity'])
  @Access('viewer')
  byCustomer(@CurrentActor() { principal }: Actor, @RequestFields() query: Fields): Promise<object> {
    return this.activity.report(principal, 'customer', query);
  }
}
