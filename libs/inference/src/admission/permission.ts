import type { Principal } from '@sluice/auth';
import { ModelPattern, describeAccount, forbiddenBy, type Account } from '@sluice/core';
import type { ClientRequest } from '@sluice/dialects';
import type { Route } from '@sluice/routing';
import { otherModelsRefused } from './budget-errors';

/** Permission to use a model covers its aliases and its configured fallbacks. */
export function mayUse(principal: Principal, name: string, route: Route | undefined): boolean {
  return accountDenying(principal, name, route) === undefined;
}

function accountDenying(principal: Principal, name: string, route: Route | undefined): Account | undefined {
  if (!principal.isRestricted) return undefined;
  if (route === undefined) return principal.accountDenying([name]);
  return principal.accountDenying(
    [name, new ModelPattern(route.config.name).fill(route.captures)],
    route.config.groups,
  );
}

/** Throws a 403, whether or not the model exists, so that a key cannot discover models that it may not use. */
export function checkPermission(
  principal: Principal,
  request: Pick<ClientRequest, 'model' | 'otherModels'>,
  route: Route | undefined,
): void {
  if (!principal.isRestricted && !principal.hasBudget) return;
  const { model, otherModels } = request;
  const denying = accountDenying(principal, model, route);
  if (denying !== undefined) {
    throw forbiddenBy(
      denying,
      'model_not_allowed',
      `This key may not use the model "${model}", because ${describeAccount(denying)} does not allow it. GET /v1/models lists the models that it may use.`,
      'model',
    );
  }
  if (otherModels === undefined) return;
  throw otherModelsRefused(principal.accounts.find(restrictsModels) as Account, otherModels);
}

/** Throws a 403 if one of these accounts has a list of models or a budget, which a raw call could not be held to. */
export function checkRawAllowed(accounts: readonly Account[]): void {
  const owner = accounts.find(restrictsModels);
  if (owner === undefined) return;
  const restriction = owner.policy.models === undefined ? 'budget' : 'list of models';
  const message = `A raw call is not allowed, because it could not hold ${describeAccount(owner)} to its ${restriction}.`;
  throw forbiddenBy(owner, 'raw_not_allowed', message);
}

function restrictsModels({ policy, budgets }: Account): boolean {
  return policy.models !== undefined || budgets.length > 0;
}
