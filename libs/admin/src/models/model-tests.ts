import { Injectable } from '@nestjs/common';
import type { Principal } from '@sluice/auth';
import { invalidRequest, type RequestHeaders } from '@sluice/core';
import { InternalCalls, isProbeKind, kindOfModel } from '@sluice/inference';
import { Prices } from '@sluice/pricing';
import { Router, type Route, type Target } from '@sluice/routing';
import type { ModelTest, ModelTestView, TargetTestView } from './model-test.dto';
import { ModelViews } from './model-views';
import { Payers } from './payers';

const CONCURRENCY = 8;

/** Calls each of a model's targets once. The calls count against the principal's limits, and are in the ledger. */
@Injectable()
export class ModelTests {
  constructor(
    private readonly views: ModelViews,
    private readonly payers: Payers,
    private readonly router: Router,
    private readonly prices: Prices,
    private readonly calls: InternalCalls,
  ) {}

  async run(principal: Principal, headers: RequestHeaders, name: string, test: ModelTest): Promise<ModelTestView> {
    await this.views.one(principal, name);
    const model = test.model?.trim() ?? name;
    const route = model.includes('*') ? undefined : this.router.find(model);
    if (route?.config.name !== name)
      throw invalidRequest('invalid_value', `Give a name that the model "${name}" serves.`, 'model');
    const payer = await this.payers.of(principal, test.team);
    const data: TargetTestView[] = [];
    const queue = route.targets.entries();
    const work = async (): Promise<void> => {
      for (const [i, target] of queue) data[i] = await this.test(payer, headers, { ...test, model }, route, target);
    };
    await Promise.all(Array.from({ length: CONCURRENCY }, work));
    return { data };
  }

  private async test(
    payer: Principal,
    headers: RequestHeaders,
    test: ModelTest & { readonly model: string },
    route: Route,
    target: Target,
  ): Promise<TargetTestView> {
    const kind = test.kind ?? kindOfModel(target, this.prices);
    const drained = target.isDrained ?? false;
    const about = { provider: target.config.provider.name, model: target.model, kind, drained };
    const untested = (message: string | null): TargetTestView => ({
      ...about,
      result: 'untested',
      message,
      duration_ms: null,
      request_id: null,
    });
    if (!isProbeKind(kind)) return untested(`A model for ${kind} cannot be tested here.`);
    if (drained && payer.role !== 'admin') return untested('Only an admin can test a drained target.');
    const isolated = this.router.isolated(route, target);
    const { error, record } = await this.calls.probe(headers, payer, test.model, isolated, kind);
    const attempt = record?.attempts.at(-1);
    if (record === undefined || attempt === undefined) return untested(error?.clientMessage ?? null);
    // The prompt is the gateway's own, so the provider's message can quote nothing private.
    const said = attempt.message ? ` It said: ${attempt.message.text}` : '';
    return {
      ...about,
      result: error ? 'failed' : 'ok',
      message: error ? error.message + said : null,
      duration_ms: Math.round(attempt.durationMs),
      request_id: record.id,
    };
  }
}
