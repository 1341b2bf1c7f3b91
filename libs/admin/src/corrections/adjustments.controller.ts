import { Body, Controller, Get, Post, Query, Req, UsePipes } from '@nestjs/common';
import type { FastifyRequest } from 'fastify';
import { TeamNames } from '@sluice/accounts';
import { Access, CurrentPrincipal, Principal } from '@sluice/auth';
import { header, invalidRequest } from '@sluice/core';
import { AdjustmentsRepository, toAdjustmentEntry, type AdjustmentRow } from '@sluice/ledger';
import { InputPipe } from '../input/input.pipe';
import { Paging } from '../paging';
import { ledgerFilter } from '../usage/ledger-filter';
import {
  AdjustmentQuery,
  NewAdjustment,
  type AdjustmentPage,
  type AdjustmentView,
  type CreatedAdjustment,
} from './adjustment.dto';
import { Adjustments } from './adjustments';

const MAX_KEY_LENGTH = 256;

@Controller('admin/v1/adjustments')
@UsePipes(InputPipe)
export class AdjustmentsController {
  constructor(
    private readonly adjustments: Adjustments,
    private readonly repository: AdjustmentsRepository,
    private readonly teams: TeamNames,
  ) {}

  /** Credit or charge an account */
  @Post()
  @Access('admin')
  async create(
    @CurrentPrincipal() { keyId }: Principal,
    @Body() body: NewAdjustment,
    @Req() request: FastifyRequest,
  ): Promise<CreatedAdjustment> {
    const idempotency_key = body.idempotency_key ?? (header(request.headers, 'idempotency-key') || undefined);
    if (idempotency_key !== undefined && idempotency_key.length > MAX_KEY_LENGTH)
      throw invalidRequest('invalid_value', `An idempotency key can have at most ${MAX_KEY_LENGTH} characters.`);
    const { row, repeated } = await this.adjustments.create(keyId, { ...body, idempotency_key });
    return { ...((await this.toViews([row]))[0] as AdjustmentView), repeated };
  }

  /** List adjustments, newest first */
  @Get()
  @Access('member')
  async list(@CurrentPrincipal() principal: Principal, @Query() query: AdjustmentQuery): Promise<AdjustmentPage> {
    const paging = new Paging<[string]>(query, ['string']);
    const filter = await ledgerFilter(principal, { ...query, end_user: query.customer }, this.teams);
    const rows = await this.repository.list(filter, paging.after?.[0], paging.fetch);
    return paging.cut(await this.toViews(rows), ({ id }) => [id]);
  }

  private toViews(rows: readonly AdjustmentRow[]): Promise<AdjustmentView[]> {
    return this.teams.named(rows.map((row) => ({ ...toAdjustmentEntry(row), team: row.team })));
  }
}
