import { Controller, Get, UseInterceptors } from '@nestjs/common';
import { CompleteUntil } from '@sluice/admin';
import { Access } from '@sluice/auth';
import { Fields } from '../../accounts/fields';
import { Acting, Given, type Actor } from '../given';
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
  unpaged(@Acting() { caller }: Actor, @Given() query: Fields): Promise<object> {
    return this.logs.unpaged(caller, query);
  }

  @Get('spend/logs/v2')
  @Access('viewer')
  paged(@Acting() { caller }: Actor, @Given() query: Fields): Promise<object> {
    return this.logs.paged(caller, query);
  }

  @Get('user/daily/activity')
  @Access('viewer')
  byUser(@Acting() { caller }: Actor, @Given() query: Fields): Promise<object> {
    return this.activity.report(caller, 'user', query);
  }

  @Get('team/daily/activity')
  @Access('viewer')
  byTeam(@Acting() { caller }: Actor, @Given() query: Fields): Promise<object> {
    return this.activity.report(caller, 'team', query);
  }

  @Get('tag/daily/activity')
  @Access('viewer')
  byTag(@Acting() { caller }: Actor, @Given() query: Fields): Promise<object> {
    return this.activity.report(caller, 'tag', query);
  }

  @Get('customer/daily/activity')
  @Access('viewer')
  byCustomer(@Acting() { caller }: Actor, @Given() query: Fields): Promise<object> {
    return this.activity.report(caller, 'customer', query);
  }
}
