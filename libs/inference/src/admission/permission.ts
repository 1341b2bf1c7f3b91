import type { Principal } from '@sluice/auth';
import { ModelPattern, forbidden } from '@sluice/core';
import type { ClientRequest } from '@sluice/dialects';
import type { Route } from '@sluice/routing';

/** Permission to use a model covers its aliases and its configured fallbacks. */
export function mayUse(principal: Principal, name: string, route: Route | undefined): boolean {
  if (!principal.isRestricted) return true;
  if (route === undefined) return principal.mayUse([name]);
  return principal.mayUse([name, new ModelPattern(route.config.name).fill(route.captures)], route.config.groups);
}

/** Throws a 403, whether or not the model exists, so that a key cannot discover models that it may not use. */
export function checkPermission(
  principal: Principal,
  request: Pick<ClientRequest, 'model' | 'otherModels'>,
  route: Route | undefined,
): void {
  if (!principal.isRestricted && principal.budgets.length === 0) return;
  const { model, otherModels } = request;
  if (!mayUse(principal, model, route)) {
    throw forbidden(
      'model_not_allowed',
      `This key may not use the model "${model}". GET /v1/models lists the models that it may use.`,
      'model',
    );
  }
  if (otherModels !== undefined) {
    const why = principal.isRestricted ? 'may use only some models' : 'is under a budget';
    const message = `This key ${why}, and "${otherModels}" would let the provider call other models.`;
    throw forbidden('model_not_allowed', message, otherModels);
  }
}
