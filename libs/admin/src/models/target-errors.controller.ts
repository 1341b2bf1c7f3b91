import { Controller, Get, UseInterceptors } from '@nestjs/common';
import { TeamNames } from '@sluice/accounts';
import { Access, CurrentPrincipal, Principal } from '@sluice/auth';
import { Catalog } from '@sluice/catalog';
import { ModelPattern } from '@sluice/core';
import { Failures, type LastFailure, type ModelAttempts } from '@sluice/ledger';
import { CompleteUntil } from '../usage/complete-until';
import { ledgerFilter } from '../usage/ledger-filter';
import type { LastErrorView, TargetErrorsList, TargetErrorsView } from './target-errors.dto';

@Controller('admin/v1/target-errors')
@UseInterceptors(CompleteUntil)
export class TargetErrorsController {
  constructor(
    private readonly catalog: Catalog,
    private readonly failures: Failures,
    private readonly teams: TeamNames,
  ) {}

  /** List each target's recent error rate and last error */
  @Get()
  @Access('member')
  async list(@CurrentPrincipal() principal: Principal): Promise<TargetErrorsList> {
    const { team, user } = await ledgerFilter(principal, {}, this.teams);
    const recent = await this.failures.recentAttempts({ team, user });
    const last = await this.failures.last({ team, user });
    const lastErrors = new Map(last.map((failure) => [idOf(failure.provider, failure.target), toLastError(failure)]));
    const views = new Map<string, TargetErrorsView>();
    for (const { provider, model } of this.catalog.current.models.flatMap(({ targets }) => targets)) {
      const id = idOf(provider.name, model);
      const last_error = lastErrors.get(id) ?? null;
      views.set(id, { provider: provider.name, model, attempts: 0, failed_attempts: 0, last_error });
    }
    addAttempts(views, recent.models);
    return {
      from: new Date(recent.from).toISOString(),
      data: [...views.values()].filter(({ attempts, last_error }) => attempts > 0 || last_error !== null),
    };
  }
}

/** The ledger has an attempt's model but not its target. A wildcard target gets those that were not another's. */
function addAttempts(views: ReadonlyMap<string, TargetErrorsView>, models: readonly ModelAttempts[]): void {
  const wildcards = [...views.values()]
    .map((view) => ({ view, pattern: new ModelPattern(view.model) }))
    .filter(({ pattern }) => pattern.stars > 0)
    .sort((a, b) => b.pattern.specificity - a.pattern.specificity);
  for (const { provider, model, is_wildcard, attempts, failures } of models) {
    const exact = views.get(idOf(provider, model));
    const matched = wildcards.find(
      ({ view, pattern }) => view.provider === provider && pattern.match(model) !== undefined,
    )?.view;
    const view = is_wildcard ? (matched ?? exact) : (exact ?? matched);
    if (view === undefined) continue;
    view.attempts += attempts;
    view.failed_attempts += failures;
  }
}

function idOf(provider: string, model: string): string {
  return `${provider} ${model}`;
}

function toLastError({ last_at, last_model, outcome, status }: LastFailure): LastErrorView {
  return { time: new Date(last_at).toISOString(), model: last_model, outcome, status: status || null };
}
