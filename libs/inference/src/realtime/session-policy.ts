import type { Authenticator, Principal } from '@sluice/auth';
import type { Spending } from '@sluice/budgets';
import type { Catalog } from '@sluice/catalog';
import { GatewayError, describeAccount, entryOf, forbidden, refOf, type RequestHeaders } from '@sluice/core';
import { checkModelName } from '@sluice/dialects';
import type { Prices } from '@sluice/pricing';
import { type Route, type Router } from '@sluice/routing';
import { leftOf } from '../admission/budget-reservation';
import { checkPermission, mayUse } from '../admission/permission';
import type { PinnedModel } from './turn';

/** The `target` of the attempts of a transcription model that is not configured. */
const UNCONFIGURED_TRANSCRIPTION = 'input-transcription';

/** Decides what a key may do in a realtime session, both at the upgrade and for as long as the session lasts. */
export class SessionPolicy {
  constructor(
    private readonly authenticator: Authenticator,
    private readonly router: Router,
    private readonly catalog: Catalog,
    private readonly spending: Spending,
    private readonly prices: Prices,
  ) {}

  async authenticate(headers: RequestHeaders): Promise<Principal> {
    return this.authenticator.authenticate(headers);
  }

  /** Returns the model's route. Throws unless the principal may hold a session with the model now. */
  permitted(principal: Principal, model: string): Route {
    const route = this.router.find(model);
    principal.checkBlocked();
    checkPermission(principal, { model }, route);
    if (route === undefined) throw this.router.missing(model);
    this.checkGuardrails([...route.config.guardrails, ...principal.guardrails]);
    return route;
  }

  /** Returns the error for a budget of which nothing is left, if the principal has one. */
  async spentBudget({ budgets, hashSlot }: Principal): Promise<GatewayError | undefined> {
    const balances = await this.spending.balances(budgets, Date.now(), hashSlot);
    const spent = budgets[balances.findIndex((balance) => leftOf([balance]) <= 0)];
    if (spent === undefined) return undefined;
    const message = `Over the budget: ${describeAccount(spent.owner)} has spent its budget.`;
    const refusedBy = refOf(spent.owner);
    return new GatewayError({ kind: 'rate_limit', status: 429, code: 'insufficient_quota', message, refusedBy });
  }

  /**
   * Finds the transcription model that a session asks for, which the session's own provider must run. A principal with
   * no list of models may also name one that is not configured.
   */
  transcriber(principal: Principal, session: PinnedModel, asked: string): PinnedModel {
    const { provider } = session.target.config;
    const names = [checkModelName(asked), `${provider.name}/${asked}`];
    // A model that is asked for by the provider's name must not escape its configured price, budgets and guardrails.
    const serving = this.catalog.current.models
      .filter(({ name, targets }) => !name.includes('*') && targets.some(({ model }) => model === asked))
      .map(({ name }) => name);
    const [configured] = [...names, ...serving].flatMap((name) => {
      const route = this.router.find(name);
      const target = route?.targets.find(
        ({ config, model }) => config.provider.name === provider.name && (names.includes(name) || model === asked),
      );
      return route && target && mayUse(principal, name, route) ? [{ name, route, target }] : [];
    });
    if (configured === undefined && principal.isRestricted) {
      const message = `This key may not use the model "${asked}" at the provider "${provider.name}" for transcription.`;
      throw forbidden('model_not_allowed', message);
    }
    const found = configured ?? this.unconfigured(session, asked);
    this.checkGuardrails(found.route.config.guardrails);
    if (principal.hasBudget && this.prices.of(found.target, Date.now()) === undefined)
      throw forbidden('model_not_priced', `This key has a budget, and the model "${asked}" has no price.`);
    return found;
  }

  /** Throws if the principal may no longer use a configured transcription model. */
  checkTranscriber(principal: Principal, { name, route }: PinnedModel): void {
    if (route.config.name !== UNCONFIGURED_TRANSCRIPTION) this.permitted(principal, name);
  }

  /** Describes a model at the session's provider. Its price is in the session's `price.models`, or else in the list. */
  unconfigured({ target: { config } }: PinnedModel, model: string): PinnedModel {
    const route = this.router.direct(config.provider, UNCONFIGURED_TRANSCRIPTION, [], 1);
    const [direct] = route.targets as [PinnedModel['target']];
    const price = entryOf(config.price?.models, model);
    return { name: model, route, target: { ...direct, model, config: { ...direct.config, price } } };
  }

  /** A guardrail that only records promises nothing about what passes, so it does not rule a session out. */
  private checkGuardrails(names: readonly string[]): void {
    const enforced = names.find((name) => this.catalog.current.guardrails.get(name)?.action !== 'record');
    if (enforced === undefined) return;
    const message = `The guardrail "${enforced}" applies, and cannot be applied to a realtime session's audio.`;
    throw forbidden('guardrail_cannot_check', message);
  }
}
