import { hash } from 'node:crypto';
import { invalidRequest, type GatewayError } from '@sluice/core';
import type { ProviderState } from '../client-request';
import { seek } from '../json/json-fields';
import type { JsonReader } from '../json/json-reader';
import { objectsOf, textOf, type JsonObject } from '../json/json-value';
import { isEncodedReasoning } from '../neutral/signed-reasoning';
import type { RequestBody } from '../request-body';
import { MAX_REFERENCES, tooManyReferences } from '../text/object-ids';
import { COMPACTION_PREFIX } from './compaction';
import { EXPANSION_FIELD } from './history-body';

/** The marker that follows the prefix in the id of every response and item that the gateway creates. */
export const GATEWAY_ID_MARKER = '_sluice';

/** The number of a conversation's most recent references that are looked up. */
const MAX_KEYS = 4;

const REFERENCE_MARKERS = ['"encrypted_content"', '"rs_', 'item_reference', GATEWAY_ID_MARKER];

/** Returns the key of a ciphertext. The end of a ciphertext is its checksum, so hashing the end is enough. */
function cipherKey(ciphertext: string): string {
  return idKey(ciphertext.slice(-64));
}

function idKey(id: string): string {
  return hash('sha256', id, 'base64url').slice(0, 22);
}

/** Returns the keys by which a later request can refer to a provider's item. */
export function itemKeys({ id, encrypted_content: ciphertext }: JsonObject): string[] {
  return [...(textOf(id) ? [idKey(textOf(id))] : []), ...(textOf(ciphertext) ? [cipherKey(textOf(ciphertext))] : [])];
}

export function responseKeys(response: JsonObject): string[] {
  return [response, ...objectsOf(response.output)].flatMap(itemKeys);
}

export function previousResponseNotFound(): GatewayError {
  const message =
    'The response in "previous_response_id", or an earlier one in its conversation, is unknown, has expired or was ' +
    'deleted. Send the whole conversation in "input" instead.';
  return invalidRequest('previous_response_not_found', message, 'previous_response_id');
}

/** The items that a request refers to but does not contain. */
export interface References {
  /** The state that a provider holds. */
  readonly state: ProviderState | undefined;
  /** The ids of the items that the gateway's conversation memory holds. */
  readonly ownItems: readonly string[];
  /** True if an item has an id that the gateway created, which no provider knows. */
  readonly hasOwnIds: boolean;
  /** True if an item is a compaction that the gateway wrote. */
  readonly hasOwnCompaction: boolean;
}

interface Items {
  /** The offset of each ciphertext that a provider issued. */
  readonly ciphertexts: number[];
  /** The ids of reasoning items that came without their ciphertext, and so are stored at their provider. */
  readonly storedReasoning: string[];
  /** The id in each `item_reference`. */
  readonly references: string[];
  hasOwnIds: boolean;
  isCompacted?: boolean;
  hasOwnCompaction?: boolean;
}

export function scanReferences(body: RequestBody, reader: JsonReader): References {
  const items = scanItems(body, reader);
  const ownItems = items.references.filter((id) => id.includes(GATEWAY_ID_MARKER));
  const { hasOwnIds, hasOwnCompaction = false } = items;
  return { state: findState(body, reader, items), ownItems, hasOwnIds, hasOwnCompaction };
}

function findState({ fields }: RequestBody, reader: JsonReader, items: Items): ProviderState | undefined {
  const dialect = 'responses';
  const previous = fields.optional('previous_response_id', 'string');
  const previousId = previous && seek(reader, previous).readString();
  if (previousId && fields.find(EXPANSION_FIELD) === undefined)
    return { dialect, keys: [idKey(previousId)], param: 'previous_response_id', dispensable: false };
  const foreign = items.references.filter((id) => !id.includes(GATEWAY_ID_MARKER)).slice(-MAX_KEYS);
  if (foreign.length > 0) return { dialect, keys: foreign.reverse().map(idKey), param: 'input', dispensable: false };
  const keys = items.ciphertexts.slice(-MAX_KEYS).map((at) => {
    reader.at = at;
    return cipherKey(reader.readString());
  });
  const latestFirst = [...items.storedReasoning.slice(-MAX_KEYS).map(idKey), ...keys].reverse();
  return latestFirst.length > 0
    ? { dialect, keys: latestFirst, param: 'input', dispensable: true, isCompacted: items.isCompacted }
    : undefined;
}

function scanItems({ fields }: RequestBody, reader: JsonReader): Items {
  const found: Items = { ciphertexts: [], storedReasoning: [], references: [], hasOwnIds: false };
  const input = fields.find('input');
  const { bytes } = reader;
  if (input?.type !== 'array' || !REFERENCE_MARKERS.some((sign) => bytes.includes(sign))) return found;
  for (let more = seek(reader, input).openArray(); more; more = reader.nextItem()) {
    if (reader.peek() !== 'object') {
      reader.skipValue();
      continue;
    }
    const item = { type: '', id: '', isEncrypted: false };
    for (let member = reader.openObject(); member; member = reader.nextMember()) {
      const name = reader.readName();
      const isString = reader.peek() === 'string';
      const start = reader.at;
      if (isString && (name === 'type' || name === 'id')) item[name] = reader.readString();
      else reader.skipValue();
      const isCiphertext = isString && name === 'encrypted_content' && reader.at - start > 2;
      item.isEncrypted ||= isCiphertext;
      if (!isCiphertext) continue;
      const opening = bytes.toString('latin1', start + 1, start + 16);
      if (opening.startsWith(COMPACTION_PREFIX)) found.hasOwnCompaction = true;
      else if (!isEncodedReasoning(opening)) found.ciphertexts.push(start);
    }
    if (item.type === 'item_reference') found.references.push(item.id);
    if (item.type === 'reasoning' && !item.isEncrypted && item.id.startsWith('rs_'))
      found.storedReasoning.push(item.id);
    if (found.references.length > MAX_REFERENCES) throw tooManyReferences();
    if (item.isEncrypted && item.type.includes('compaction')) found.isCompacted = true;
    found.hasOwnIds ||= item.id.includes(GATEWAY_ID_MARKER);
  }
  return found;
}
