import { GatewayError, describeAccount, forbiddenBy, type AccountBudget } from '@sluice/core';
import type { Call } from '../call/call';

export function notPriced({ record }: Call, { owner }: AccountBudget): GatewayError {
  const message = `T${describeAccount(owner).slice(1)} has a budget, and the model "${record.model}" has no price, so the budget cannot be enforced. Give its target a price in the config.`;
  return forbiddenBy(owner, 'model_not_priced', message, 'model');
}

/** Makes the attempt loop try the next target, which may be cheaper. The client gets the error only if none works. */
export function ruledOut(error: GatewayError): GatewayError {
  return new GatewayError({ ...error, message: error.message, kind: 'unsuited' });
}
