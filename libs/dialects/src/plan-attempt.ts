import { andThen, type ModelRules } from '@sluice/core';
import type { AttemptContext, ClientRequest, Plan } from './client-request';
import { readClientSafety } from './client-safety';
import type { Destination } from './destination';
import { ALLOW_FIELDS_HEADER, allowingFields } from './fitting/allowed-fields';
import { withProviderFields } from './provider-fields';

/**
 * Plans what one attempt sends: the client's request, passed through or translated, with the provider's own fields
 * added. Fails as `unsuited` if the destination cannot serve the request, or would not enforce a restriction.
 * `configured` holds the rules that the operator set for the target, which no request header overrides.
 */
export function planAttempt(
  request: ClientRequest,
  destination: Destination,
  context: AttemptContext,
  configured?: Partial<ModelRules>,
): Plan | Promise<Plan> {
  const client = request.body && readClientSafety(request.body);
  const allowed = context.clientHeaders[ALLOW_FIELDS_HEADER];
  const plan = request.plan(
    typeof allowed === 'string'
      ? { ...destination, rules: { ...allowingFields(destination.rules, allowed), ...configured } }
      : destination,
    context,
  );
  if (client === undefined && destination.safety === undefined && destination.extraBody === undefined) return plan;
  // Adding the fields takes another scan. A plan that is not ready yet has already parsed the body.
  if (!(plan instanceof Promise) && plan.route !== 'other') request.body?.beforeRescanning?.();
  return andThen(plan, (ready) => withProviderFields(ready, request.stream, destination, client));
}
