import { Body, Controller, Get, Param, Post, Query, UsePipes } from '@nestjs/common';
import { AccountStore, newFields, requireAllTeams } from '@sluice/accounts';
import { Access, CurrentPrincipal, Principal } from '@sluice/auth';
import { notFound, timeOfRequest } from '@sluice/core';
import { Repricings, type RepricingFigures, type RepricingRow } from '@sluice/ledger';
import { InputPipe } from '../input/input.pipe';
import { Paging } from '../paging';
import { PageQuery } from '../paging.dto';
import { parseRange } from '../usage/ledger-filter';
import { NewRepricing, type RepricingPage, type RepricingView } from './repricing.dto';

@Controller('admin/v1/repricings')
@UsePipes(InputPipe)
export class RepricingsController {
  constructor(
    private readonly repricings: Repricings,
    private readonly store: AccountStore,
  ) {}

  /** Apply the current prices to past requests */
  @Post()
  @Access('admin')
  async create(@CurrentPrincipal() { keyId }: Principal, @Body() body: NewRepricing): Promise<RepricingView> {
    const [from_time, to_time] = parseRange(body) as [number, number];
    const { from, to, reason, model = null } = body;
    const input = { actor: keyId, from_time, to_time, model, reason, dry_run: Number(body.dry_run === true) };
    await this.repricings.prepare(input);
    const started = await this.store.transaction(keyId, async (change) => {
      const { row, isNew } = await this.repricings.create(change.session, input);
      const event = { action: 'repricing.create', changes: newFields({ from, to, model, reason }) };
      if (isNew && row.dry_run === 0) await change.audit(row.id, null, event);
      return row;
    });
    return toView(await this.repricings.waitFor(started));
  }

  /** List repricings, newest first and without dry runs */
  @Get()
  @Access('viewer')
  async list(@CurrentPrincipal() principal: Principal, @Query() query: PageQuery): Promise<RepricingPage> {
    requireAllTeams(principal);
    const paging = new Paging<[string]>(query, ['string']);
    const rows = await this.repricings.list(paging.after?.[0], paging.fetch);
    return paging.cut(rows.map(toView), ({ id }) => [id]);
  }

  /** Show a repricing and its progress */
  @Get(':id')
  @Access('viewer')
  async show(@CurrentPrincipal() principal: Principal, @Param('id') id: string): Promise<RepricingView> {
    requireAllTeams(principal);
    const row = await this.repricings.find(id);
    if (row === undefined) throw notFound('repricing', id, ' A dry run is kept for a day.');
    return toView(row);
  }
}

function toView(row: RepricingRow): RepricingView {
  const figures = JSON.parse(row.figures) as RepricingFigures;
  const skipped = { no_target: 0, ambiguous_target: 0, no_price: 0, usage_incomplete: 0, ...figures.skipped };
  const iso = (time: number): string => new Date(time).toISOString();
  return {
    id: row.id,
    status: row.completed_at === null ? 'running' : 'completed',
    dry_run: row.dry_run === 1,
    from: iso(row.from_time),
    to: iso(row.to_time),
    model: row.model,
    reason: row.reason,
    actor: row.actor,
    created_at: iso(row.created_at),
    completed_at: row.completed_at === null ? null : iso(row.completed_at),
    completed_until: iso(timeOfRequest(row.after_id)),
    requests: figures.requests,
    changed_requests: figures.changed,
    newly_priced_requests: figures.newlyPriced,
    skipped_requests: Object.values(skipped).reduce((sum, count) => sum + count),
    skipped,
    cost_before_usd: figures.costBefore / 1e9,
    cost_after_usd: figures.costAfter / 1e9,
    difference_usd: (figures.costAfter - figures.costBefore) / 1e9,
  };
}
