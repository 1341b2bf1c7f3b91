import { GatewayError, describeAccount, forbiddenBy, type Account, type AccountBudget } from '@sluice/core';
import type { Call } from '../call/call';

export function notPriced({ record }: Call, { owner }: AccountBudget): GatewayError {
  const message = `${asSubject(owner)} has a budget, and the model "${record.model}" has no price, so the budget cannot be enforced. Give its target a price in the config.`;
  return forbiddenBy(owner, 'model_not_priced', message, 'model');
}

/** Makes the attempt loop try the next target, which may be cheaper. The client gets the error only if none works. */
export function ruledOut(error: GatewayError): GatewayError {
  return new GatewayError({ ...error, message: error.message, kind: 'unsuited' });
}

/** Returns the 403 for a `field` that lets the provider choose a model, and so escape the policy of `owner`. */
export function otherModelsRefused(owner: Account, field: string): GatewayError {
  const why = owner.policy.models === undefined ? 'has a budget' : 'may use only some models';
  const message = `${asSubject(owner)} ${why}, and "${field}" would let the provider call other models.`;
  return forbiddenBy(owner, 'model_not_allowed', message, field);
}

/** Describes an account at the start of a sentence. */
function asSubject(account: Account): string {
  return describeAccount(account).replace(/^the/, 'The');
}
