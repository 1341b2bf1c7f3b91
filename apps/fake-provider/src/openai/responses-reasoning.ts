import type { JsonObject } from '../json-fields';
import type { IncomingRequest } from '../incoming-request';
import { REASONING } from '../plan';
import { ApiError, invalid } from '../api-error';
import type { Signer } from '../signer';

/** Returns the encrypted reasoning. As with OpenAI, a client may send it back without the summary. */
export function encryptedReasoning(signer: Signer): string {
  return `gAAAAA${signer.sign('responses', REASONING).replaceAll('+', '-').replaceAll('/', '_')}`;
}

/** Throws unless a replayed reasoning item was issued by this provider and precedes its original next item. */
export function checkReasoningItem(
  item: JsonObject,
  next: JsonObject | undefined,
  at: number,
  incoming: IncomingRequest,
): void {
  const { signer, body } = incoming;
  const id = typeof item.id === 'string' ? item.id : undefined;
  const name = id ?? `input[${at}]`;
  const stored = body.store !== false;
  if (!Array.isArray(item.summary)) {
    const path = `input[${at}].summary`;
    throw invalid(`Missing required parameter: '${path}'.`, path, 'missing_required_parameter');
  }
  if (item.encrypted_content != null) {
    if (item.encrypted_content !== encryptedReasoning(signer)) {
      throw invalid(`The encrypted content for item ${name} could not be verified.`, null, 'invalid_encrypted_content');
    }
  } else if (id !== undefined && !(stored && signer.issued('rs', id))) {
    const hint = stored ? '' : ' Items are not persisted when `store` is set to false.';
    throw new ApiError(404, `Item with id '${id}' not found.${hint}`, null, 'input');
  }
  if (!canFollowReasoning(next, stored && id !== undefined)) {
    throw invalid(`Item '${name}' of type 'reasoning' was provided without its required following item.`, 'input');
  }
}

/**
 * True if `next` may follow a reasoning item. A stored reasoning item is `linked` to its message by id, so the message
 * must have an id too.
 */
function canFollowReasoning(next: JsonObject | undefined, linked: boolean): boolean {
  if (next === undefined) return false;
  if (next.role !== undefined) return next.role === 'assistant' && !(linked && next.id == null);
  return !String(next.type).endsWith('_output');
}
