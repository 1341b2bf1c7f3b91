import { header, invalidRequest, type RequestHead, type RequestHeaders } from '@sluice/core';
import { checkModelName } from '@sluice/dialects';
import { queryOf } from '../endpoints/query';

const KEY_PROTOCOL = 'openai-insecure-api-key.';
const BETA_PROTOCOL = 'openai-beta.realtime-v1';
const FORWARDED_HEADERS = ['openai-beta', 'openai-safety-identifier'];
/** Azure's clients name the model as `deployment`, and send a version that the provider's config replaces. */
const PARAMETERS = ['model', 'deployment', 'api-version'];

function protocolsOf(headers: RequestHeaders): string[] {
  return (header(headers, 'sec-websocket-protocol') ?? '').split(',').map((protocol) => protocol.trim());
}

/** A browser cannot set headers, so it sends its key as a subprotocol. Returns the headers with that key as a bearer. */
export function withProtocolKey(headers: RequestHeaders): RequestHeaders {
  const key = protocolsOf(headers).find((protocol) => protocol.startsWith(KEY_PROTOCOL));
  return key === undefined ? headers : { ...headers, authorization: `Bearer ${key.slice(KEY_PROTOCOL.length)}` };
}

/** Returns the only headers of the client's that the provider gets. */
export function forwardedHeaders(headers: RequestHeaders): Map<string, string> {
  const forwarded = new Map<string, string>();
  if (protocolsOf(headers).includes(BETA_PROTOCOL)) forwarded.set('openai-beta', 'realtime=v1');
  for (const name of FORWARDED_HEADERS) {
    const value = header(headers, name);
    if (value !== undefined) forwarded.set(name, value);
  }
  return forwarded;
}

export function requestedModel(request: RequestHead): string {
  const query = queryOf(request);
  // The message does not quote the parameter, which could be a key.
  if ([...query.keys()].some((name) => !PARAMETERS.includes(name))) {
    const message = `A realtime session takes only these query parameters: ${PARAMETERS.join(', ')}. "call_id" and "intent" are not supported.`;
    throw invalidRequest('unsupported_parameter', message);
  }
  const model = query.get('model') ?? query.get('deployment');
  if (model === null) throw invalidRequest('missing_model', 'Name the model in the URL, as in ?model=NAME.', 'model');
  return checkModelName(model);
}
