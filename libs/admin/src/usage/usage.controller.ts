import { Controller, Get, Query, UseInterceptors, UsePipes } from '@nestjs/common';
import { Access, CurrentPrincipal, Principal } from '@sluice/auth';
import { InputPipe } from '../input/input.pipe';
import { PageQuery } from '../paging.dto';
import { CompleteUntil } from './complete-until';
import { SeriesViews } from './series-views';
import { SeriesQuery, type SeriesView } from './series.dto';
import { UsageViews } from './usage-views';
import { UsageQuery, type ReportTeamPage, type UsageView } from './usage.dto';

@Controller('admin/v1/usage')
@UsePipes(InputPipe)
@UseInterceptors(CompleteUntil)
export class UsageController {
  constructor(
    private readonly usage: UsageViews,
    private readonly seriesViews: SeriesViews,
  ) {}

  /** Report usage and cost from the ledger */
  @Get()
  @Access('member')
  report(@CurrentPrincipal() principal: Principal, @Query() query: UsageQuery): Promise<UsageView> {
    // The OpenAPI document takes its schema from this method's return type, so the type describes only the JSON format.
    return query.format === 'csv'
      ? (this.usage.csv(principal, query) as Promise<never>)
      : this.usage.json(principal, query);
  }

  /** List the teams that reports can be filtered by, including deleted ones */
  @Get('teams')
  @Access('viewer')
  teams(@CurrentPrincipal() principal: Principal, @Query() query: PageQuery): Promise<ReportTeamPage> {
    return this.usage.listTeams(principal, query);
  }

  /** Show traffic, cost and latency over time */
  @Get('series')
  @Access('member')
  series(@CurrentPrincipal() principal: Principal, @Query() query: SeriesQuery): Promise<SeriesView> {
    return this.seriesViews.of(principal, query);
  }
}
