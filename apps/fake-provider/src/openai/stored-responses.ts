import type { Call, Handler } from '../call';
import type { JsonObject } from '../json-fields';
import type { IncomingRequest } from '../incoming-request';
import type { ResponsePlan } from '../plan';
import { invalid } from '../api-error';
import type { ResponsesWriter } from './responses-writer';
import { sendSimpleResponse } from './simple-response';

interface StoredResponse {
  readonly writer: ResponsesWriter;
  readonly plan: ResponsePlan;
  readonly input: unknown;
  /** The time at which a background response completes. Undefined for any other response, and once it has ended. */
  dueAt: number | undefined;
  isCancelled: boolean;
}

export function storeResponse(
  { objectStore, body, bytes }: IncomingRequest,
  plan: ResponsePlan,
  writer: ResponsesWriter,
): StoredResponse {
  const dueAt = body.background === true ? Date.now() + plan.script.latency : undefined;
  const stored = { writer, plan, input: body.input, dueAt, isCancelled: false };
  objectStore.put(writer.id, stored, bytes.length);
  return stored;
}

export function sendStored(
  call: Call,
  incoming: IncomingRequest,
  { writer, dueAt, isCancelled }: StoredResponse,
): Promise<void> | void {
  const response = JSON.parse(writer.nonStreamingBody()) as JsonObject;
  const status = isCancelled ? 'cancelled' : dueAt === undefined ? undefined : 'in_progress';
  return sendSimpleResponse(call, incoming, '', {
    json: status === undefined ? response : { ...response, status, completed_at: null, output: [], usage: null },
  });
}

function storedAt(incoming: IncomingRequest): StoredResponse {
  return incoming.objectStore.get('resp_', incoming.pathParam(/\/responses\/([^/]+)/));
}

export const retrieveResponse: Handler = (call, incoming) => {
  const stored = storedAt(incoming);
  if (Date.now() >= (stored.dueAt ?? Infinity)) {
    stored.dueAt = undefined;
    call.addUsage(stored.plan.inputTokens, stored.plan.outputTokens);
  }
  return sendStored(call, incoming, stored);
};

export const cancelResponse: Handler = (call, incoming) => {
  const stored = storedAt(incoming);
  if (stored.dueAt === undefined) throw invalid('Only a response that is running in the background can be cancelled.');
  Object.assign(stored, { dueAt: undefined, isCancelled: true });
  return sendStored(call, incoming, stored);
};

export const deleteResponse: Handler = (call, incoming) => {
  const { id } = storedAt(incoming).writer;
  incoming.objectStore.remove(id);
  return sendSimpleResponse(call, incoming, '', { json: { id, object: 'response', deleted: true } });
};

export const inputItems: Handler = (call, incoming) => {
  const { input } = storedAt(incoming);
  const items =
    typeof input === 'string'
      ? [{ type: 'message', role: 'user', content: [{ type: 'input_text', text: input }] }]
      : (input as object[]);
  const data = items.map((item, i) => ({ id: `msg_${i}`, ...item }));
  return sendSimpleResponse(call, incoming, '', {
    json: { object: 'list', data, first_id: data[0]?.id, last_id: data.at(-1)?.id, has_more: false },
  });
};
