import { EFFORTS, header, type RequestTraits } from '@sluice/core';
import { objectOf, parseJson, type ClientRequest, type Destination } from '@sluice/dialects';
import type { Call } from '../../call/call';

/** A longer value is no valid reasoning setting, and is not parsed. */
const MAX_SETTING_SIZE = 4096;

/** Reads a request's traits from a few top-level fields, without parsing its body. */
export function traitsOf(call: Call, request: ClientRequest, { dialects }: Destination): RequestTraits {
  const thinking = objectOf(setting(request, 'thinking')).type;
  const level =
    setting(request, 'reasoning_effort') ??
    objectOf(setting(request, 'reasoning') ?? setting(request, 'output_config')).effort;
  const effort = EFFORTS.find((known) => known === level) ?? '';
  const isOff = effort === 'none' || thinking === 'disabled';
  const isExtended = header(call.request.headers, 'anthropic-beta')?.includes('output-') === true;
  return {
    api: dialects.includes(call.dialect.name) ? call.dialect.name : dialects[0],
    reasoning: isOff ? 'off' : effort === '' && thinking === undefined ? 'default' : 'on',
    effort,
    tokenCap: request.outputCap === undefined ? 'none' : isExtended ? 'extended' : 'given',
    tenant: call.principal.ownerId,
  };
}

function setting({ body }: ClientRequest, name: string): unknown {
  const field = body?.fields.find(name);
  if (body === undefined || field === undefined || field.end - field.valueStart > MAX_SETTING_SIZE) return undefined;
  return parseJson(body.bytes.read((bytes) => bytes.toString('utf8', field.valueStart, field.end)));
}
