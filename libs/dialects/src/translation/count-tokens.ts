import { GatewayError } from '@sluice/core';
import type { AttemptContext, Plan } from '../client-request';
import type { Destination } from '../destination';
import { writeJsonBytes } from '../json/json-bytes';
import type { JsonObject } from '../json/json-value';
import type { ClientCodec } from '../neutral/codecs';
import { PROVIDER_DIALECTS } from '../provider-dialects';
import { readerFor } from '../reader-for';
import type { RequestBody } from '../request-body';
import { settleSearch } from '../search/settle-search';
import { adaptToModel, readRequest } from './translate';

/**
 * Plans a token count at a provider of another dialect. Throws `no_token_counter` if the provider cannot count the
 * request.
 */
export function planCount(
  body: RequestBody,
  codec: ClientCodec,
  destination: Destination,
  context: AttemptContext,
  clientField?: string,
): Plan {
  body.checkValues();
  const dialect = destination.dialects.find((name) => PROVIDER_DIALECTS[name].tokenCounter !== undefined);
  const provider = dialect && PROVIDER_DIALECTS[dialect];
  if (dialect === undefined || provider?.tokenCounter === undefined) throw noCounter();
  const { tokenCounter } = provider;
  const counter: Destination = { ...destination, dialects: [dialect], rules: { ...destination.rules, prefill: true } };
  try {
    const { conversation } = readRequest({ codec, body: body.parseConversation() }, counter, context);
    adaptToModel(conversation, settleSearch(conversation, counter));
    const request = tokenCounter.write(provider.write(conversation, counter, false) as JsonObject, counter);
    const bytes = writeJsonBytes(request);
    return {
      route: tokenCounter.route,
      body: bytes,
      rewritten: true,
      ...readerFor({ type: 'count', field: tokenCounter.countField, passesThrough: false, clientField }, context),
    };
  } catch (error) {
    // Clients count fragments that would not be valid as a whole request.
    if (error instanceof GatewayError && error.code === 'unsupported_request') throw noCounter();
    throw error;
  }
}

function noCounter(): GatewayError {
  const message = 'This provider cannot count these tokens.';
  return new GatewayError({ kind: 'unsuited', status: 400, code: 'no_token_counter', message });
}
