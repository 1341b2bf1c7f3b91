import type { Call, Handler } from '../call';
import type { Fields } from '../fields';
import type { Incoming } from '../incoming';
import type { Plan } from '../plan';
import { invalid } from '../refusal';
import type { ResponsesWriter } from './responses-writer';
import { answerSimply } from './simple-answer';

interface Stored {
  readonly writer: ResponsesWriter;
  readonly plan: Plan;
  readonly input: unknown;
  /** For one in the background, until it has ended. */
  dueAt: number | undefined;
  isCancelled: boolean;
}

export function keepResponse({ shelf, body, bytes }: Incoming, plan: Plan, writer: ResponsesWriter): Stored {
  const dueAt = body.background === true ? Date.now() + plan.script.latency : undefined;
  const stored = { writer, plan, input: body.input, dueAt, isCancelled: false };
  shelf.put(writer.id, stored, bytes.length);
  return stored;
}

export function sendStored(
  call: Call,
  incoming: Incoming,
  { writer, dueAt, isCancelled }: Stored,
): Promise<void> | void {
  const whole = JSON.parse(writer.whole()) as Fields;
  const status = isCancelled ? 'cancelled' : dueAt === undefined ? undefined : 'in_progress';
  return answerSimply(call, incoming, '', {
    json: status === undefined ? whole : { ...whole, status, output: [], usage: null },
  });
}

function storedAt(incoming: Incoming): Stored {
  return incoming.shelf.get('resp_', incoming.modelIn(/\/responses\/([^/]+)/));
}

export const retrieveResponse: Handler = (call, incoming) => {
  const stored = storedAt(incoming);
  if (Date.now() >= (stored.dueAt ?? Infinity)) {
    stored.dueAt = undefined;
    call.bill(stored.plan.inputTokens, stored.plan.outputTokens);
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
  incoming.shelf.remove(id);
  return answerSimply(call, incoming, '', { json: { id, object: 'response', deleted: true } });
};

export const inputItems: Handler = (call, incoming) => {
  const { input } = storedAt(incoming);
  const items =
    typeof input === 'string'
      ? [{ type: 'message', role: 'user', content: [{ type: 'input_text', text: input }] }]
      : (input as object[]);
  const data = items.map((item, i) => ({ id: `msg_${i}`, ...item }));
  return answerSimply(call, incoming, '', {
    json: { object: 'list', data, first_id: data[0]?.id, last_id: data.at(-1)?.id, has_more: false },
  });
};
