import { Controller, Get, Header, Param, Query, UseInterceptors, UsePipes } from '@nestjs/common';
import { TeamNames, canSeeTeamId } from '@sluice/accounts';
import { Access, CurrentPrincipal, Principal } from '@sluice/auth';
import { notFound, timeOfRequest } from '@sluice/core';
import { ContentLog, Reports } from '@sluice/ledger';
import { InputPipe } from '../input/input.pipe';
import { Paging } from '../paging';
import { CompleteUntil } from '../usage/complete-until';
import { ledgerFilter } from '../usage/ledger-filter';
import { CostViews } from './cost-views';
import type { CostView } from './cost.dto';
import { RequestQuery, type ContentView, type RequestPage, type RequestView } from './request.dto';

const ABSENT =
  ' The ledger has only admitted requests, from about a second after they end until its retention has passed.';

const NOT_LOGGED = ' It is kept only for teams with log_content, and until its retention has passed.';

@Controller('admin/v1/requests')
@UsePipes(InputPipe)
export class RequestsController {
  constructor(
    private readonly reports: Reports,
    private readonly contents: ContentLog,
    private readonly costs: CostViews,
    private readonly teams: TeamNames,
  ) {}

  /** List requests, newest first */
  @Get()
  @Access('member')
  @UseInterceptors(CompleteUntil)
  async list(@CurrentPrincipal() principal: Principal, @Query() query: RequestQuery): Promise<RequestPage> {
    const paging = new Paging<[string]>(query, ['string']);
    const filter = { ...query, ...(await ledgerFilter(principal, query, this.teams)) };
    const { requests, stoppedAt, position } = await this.reports.search(
      { ...filter, after: paging.after?.[0], limit: paging.fetch },
      query.since?.split('-').map(Number) as [number, number] | undefined,
    );
    const { data, next_cursor } = paging.cut(await this.teams.named(requests), ({ id }) => [id]);
    return {
      data,
      next_cursor: stoppedAt === undefined ? next_cursor : paging.cursorAfter([stoppedAt]),
      searched_back_to: stoppedAt === undefined ? null : new Date(timeOfRequest(stoppedAt)).toISOString(),
      next_since: position.join('-'),
    };
  }

  /** Show a request with its attempts */
  @Get(':id')
  @Access('member')
  async show(@CurrentPrincipal() principal: Principal, @Param('id') id: string): Promise<RequestView> {
    const request = await this.reports.request(id);
    const isOwn = principal.confinedToUser === undefined || principal.confinedToUser === request?.user;
    if (request === undefined || !isOwn || !canSeeTeamId(principal, request.team))
      throw notFound('request', id, ABSENT);
    return (await this.teams.named([request]))[0] as RequestView;
  }

  /** Show a request's cost breakdown */
  @Get(':id/cost')
  @Access('member')
  async cost(@CurrentPrincipal() principal: Principal, @Param('id') id: string): Promise<CostView> {
    return this.costs.of(await this.show(principal, id));
  }

  /** Show a request's prompt and response */
  @Get(':id/content')
  @Access('team_admin')
  @Header('cache-control', 'no-store')
  async content(@CurrentPrincipal() principal: Principal, @Param('id') id: string): Promise<ContentView> {
    const content = await this.contents.of(id);
    if (content === undefined || !canSeeTeamId(principal, content.team)) throw notFound('content', id, NOT_LOGGED);
    const { prompt, answer, prompt_cut, answer_cut } = content;
    const messages = JSON.parse(content.provider_messages ?? '[]') as (string | null)[];
    const provider_messages = messages.flatMap((message, attempt) => (message === null ? [] : { attempt, message }));
    return { id, prompt, answer, prompt_cut: prompt_cut === 1, answer_cut: answer_cut === 1, provider_messages };
  }
}
