import { JsonFields, seek, wrongType } from '../json/json-fields';
import type { JsonReader } from '../json/json-reader';
import { objectOf, textOf } from '../json/json-value';
import type { RequestBody } from '../request-body';
import { stringField } from '../request-fields';
import { EXPANSION_FIELD, type Expansion } from './history-body';

/** What a Responses request says about the conversation that it belongs to. */
export interface HistoryFacts {
  readonly previousId: string | undefined;
  readonly conversationId: string | undefined;
  /** False if the request has `store: false`. */
  readonly stores: boolean;
  /** Present if the history has been put in the request's input. */
  readonly expansion: Expansion | undefined;
  /** True if the input has a compaction item that the gateway wrote. */
  readonly hasOwnCompaction: boolean;
}

export function scanHistory(body: RequestBody, reader: JsonReader, hasOwnCompaction: boolean): HistoryFacts {
  const { fields } = body;
  const store = fields.find('store');
  const expansion = fields.find(EXPANSION_FIELD);
  return {
    previousId: stringField(body, reader, 'previous_response_id') || undefined,
    conversationId: body.once('conversation id', () => readConversationId(body, reader)),
    stores: store?.type !== 'boolean' || seek(reader, store).readValue() === true,
    expansion: expansion && body.once(EXPANSION_FIELD, () => readExpansion(seek(reader, expansion))),
    hasOwnCompaction,
  };
}

function readConversationId({ fields }: RequestBody, reader: JsonReader): string | undefined {
  const field = fields.find('conversation');
  if (field === undefined || field.type === 'null') return undefined;
  const id = field.type === 'object' ? new JsonFields(seek(reader, field)).find('id') : field;
  if (id?.type !== 'string') throw wrongType(field, 'an id, or an object with an "id"');
  return seek(reader, id).readString();
}

function readExpansion(reader: JsonReader): Expansion {
  const { added, holders } = objectOf(reader.readValue());
  return { added: Number(added), holders: Array.isArray(holders) ? holders.map((id) => textOf(id)) : [] };
}
