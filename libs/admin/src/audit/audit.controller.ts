import { Controller, Get, Query, UsePipes } from '@nestjs/common';
import { AccountStore, TeamNames, resolveTeamId, type AuditRow } from '@sluice/accounts';
import { Access, CurrentPrincipal, Principal } from '@sluice/auth';
import { parseMoment } from '@sluice/core';
import { InputPipe } from '../input/input.pipe';
import { Paging } from '../paging';
import { AuditQuery, type AuditPage, type AuditView } from './audit.dto';

@Controller('admin/v1/audit')
@UsePipes(InputPipe)
export class AuditController {
  constructor(
    private readonly store: AccountStore,
    private readonly teams: TeamNames,
  ) {}

  /** List changes to accounts, newest first */
  @Get()
  @Access('viewer')
  async list(@CurrentPrincipal() principal: Principal, @Query() query: AuditQuery): Promise<AuditPage> {
    const paging = new Paging<[number]>(query, ['number']);
    const team = await resolveTeamId(principal, query.team, this.teams);
    const [from, to] = [query.from, query.to].map((text) => (text === undefined ? undefined : parseMoment(text)));
    const rows = await this.store.audit({
      ...query,
      team,
      from,
      to,
      namesOf: principal.confinedToId,
      after: paging.after?.[0],
      limit: paging.fetch,
    });
    return paging.cut((await this.teams.named(rows)).map(toView), ({ id }) => [id]);
  }
}

function toView({ id, time, actor, action, target, team, changes }: AuditRow): AuditView {
  return {
    id,
    time: new Date(time).toISOString(),
    actor,
    action,
    target,
    team,
    changes: JSON.parse(changes) as AuditView['changes'],
  };
}
