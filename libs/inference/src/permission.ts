import { forbidden, type Principal } from '@sluice/auth';
import { ModelPattern } from '@sluice/core';
import type { ClientRequest } from '@sluice/dialects';
import type { Route } from '@sluice/routing';

/** A grant of a model covers its aliases and its configured fallbacks. */
export function mayUse(caller: Principal, name: string, route: Route | undefined): boolean {
  if (!caller.isRestricted) return true;
  if (route === undefined) return caller.mayUse([name]);
  return caller.mayUse([name, new ModelPattern(route.config.name).fill(route.captures)], route.config.groups);
}

/** Throws a 403, whether or not the model exists, so that a key cannot learn of those that it may not use. */
export function checkPermission(
  caller: Principal,
  request: Pick<ClientRequest, 'model' | 'otherModels'>,
  route: Route | undefined,
): void {
  if (!caller.isRestricted && caller.budgets.length === 0) return;
  const { model, otherModels } = request;
  if (!mayUse(caller, model, route)) {
    throw forbidden(
      'model_not_allowed',
      `This key may not use the model "${model}". GET /v1/models lists those that it may.`,
      'model',
    );
  }
  if (otherModels !== undefined) {
    const why = caller.isRestricted ? 'may use only some models' : 'is under a budget';
    const message = `This key ${why}, and "${otherModels}" would have the provider call others.`;
    throw forbidden('model_not_allowed', message, otherModels);
  }
}
