import { Controller, Get, Query, UsePipes } from '@nestjs/common';
import { TeamNames } from '@sluice/accounts';
import { Access, CurrentPrincipal, Principal } from '@sluice/auth';
import { Refusals, type RefusalGrouping } from '@sluice/ledger';
import { InputPipe } from '../input/input.pipe';
import { Paging } from '../paging';
import { GroupLabels } from '../usage/group-labels';
import { groupsOf, isPeriod } from '../usage/grouping';
import { ledgerFilter } from '../usage/ledger-filter';
import { RefusalQuery, type RefusalsView } from './refusal.dto';

@Controller('admin/v1/refusals')
@UsePipes(InputPipe)
export class RefusalsController {
  constructor(
    private readonly refusals: Refusals,
    private readonly teams: TeamNames,
    private readonly labels: GroupLabels,
  ) {}

  /** Count refused requests by account and reason */
  @Get()
  @Access('member')
  async report(@CurrentPrincipal() principal: Principal, @Query() query: RefusalQuery): Promise<RefusalsView> {
    const groups = groupsOf<RefusalGrouping>(query.group_by ?? 'account,reason');
    const paging = new Paging(
      query,
      groups.map((group) => (isPeriod(group) ? 'number' : 'string')),
    );
    const filter = {
      ...(await ledgerFilter(principal, query, this.teams)),
      account: query.account,
      reason: query.reason,
    };
    const report = await this.refusals.report(filter, { groups, after: paging.after, limit: paging.fetch });
    const { data, next_cursor } = paging.cut(report.groups, ({ values }) => values);
    const labelsOf = await this.labels.prepare(groups, data);
    return {
      from: new Date(report.from).toISOString(),
      to: new Date(report.to).toISOString(),
      refusals: report.refusals,
      data: data.map(({ values, refusals }) => ({ ...labelsOf(values), refusals })),
      next_cursor,
    };
  }
}
