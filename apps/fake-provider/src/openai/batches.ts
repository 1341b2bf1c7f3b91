import type { Call, Handler } from '../call';
import { objectAt, optionsAt, parsed, stringAt } from '../fields';
import type { Incoming } from '../incoming';
import { toPlan } from '../plan';
import { Refusal, invalid } from '../refusal';
import { Shelf } from '../shelf';
import { readChat } from './chat-reader';
import { ChatWriter } from './chat-writer';
import { errorOf } from './dialect';
import { storeFile, type StoredFile } from './files';
import { answerSimply } from './simple-answer';

interface Batch {
  readonly object: Record<string, unknown>;
  readonly input: Buffer;
  readonly dueAt: number;
}

/** It takes as long as the `latency` in the script under `fake` in its metadata, and is worked when it is first asked about after that. */
export const createBatch: Handler = (call, incoming) => {
  const { input_file_id, endpoint, completion_window, metadata = null } = incoming.body;
  const { object: file, bytes } = incoming.shelf.get<StoredFile>('file-', input_file_id);
  if (file.purpose !== 'batch') throw invalid('The file\'s purpose must be "batch".', 'input_file_id');
  if (endpoint !== '/v1/chat/completions')
    throw invalid('This server takes only batches of /v1/chat/completions.', 'endpoint');
  const { latency } = incoming.script(stringAt(optionsAt(metadata, 'metadata').fake ?? '', 'metadata.fake'));
  const id = Shelf.newId('batch_');
  const created_at = Math.floor(Date.now() / 1000);
  const object = {
    id,
    object: 'batch',
    endpoint,
    input_file_id,
    completion_window,
    status: 'in_progress',
    output_file_id: null,
    error_file_id: null,
    created_at,
    metadata,
  };
  incoming.shelf.put(id, { object, input: bytes, dueAt: Date.now() + latency }, bytes.length);
  return answerSimply(call, incoming, '', { json: object });
};

export const retrieveBatch: Handler = (call, incoming) => {
  const batch = batchAt(incoming);
  if (batch.object.status === 'in_progress' && Date.now() >= batch.dueAt) work(call, incoming, batch, 'completed');
  return answerSimply(call, incoming, '', { json: batch.object });
};

/** Its first request has been done by then. */
export const cancelBatch: Handler = (call, incoming) => {
  const batch = batchAt(incoming);
  if (batch.object.status !== 'in_progress') throw new Refusal(400, 'The batch has already ended.');
  work(call, incoming, batch, 'cancelled');
  return answerSimply(call, incoming, '', { json: batch.object });
};

function batchAt(incoming: Incoming): Batch {
  return incoming.shelf.get('batch_', incoming.modelIn(/\/batches\/([^/]+)/));
}

function work(call: Call, incoming: Incoming, { object, input }: Batch, status: 'completed' | 'cancelled'): void {
  const lines = input
    .toString()
    .split('\n')
    .filter((line) => line.trim() !== '');
  const results: Record<'output' | 'error', string[]> = { output: [], error: [] };
  for (const [i, line] of lines.slice(0, status === 'cancelled' ? 1 : undefined).entries()) {
    const { custom_id, body } = objectAt(parsed(line), 'line');
    const print = (status_code: number, answer: unknown): string =>
      `${JSON.stringify({ id: `batch_req_${i}`, custom_id, response: { status_code, request_id: `req_${i}`, body: answer }, error: null })}\n`;
    try {
      const request = incoming.withBody(Buffer.from(JSON.stringify(body ?? null)));
      const plan = toPlan(readChat(request.body), request);
      if (plan.script.status !== undefined) throw new Refusal(plan.script.status, 'The script asked for a status.');
      results.output.push(print(200, parsed(new ChatWriter(plan, request).whole())));
      call.bill(plan.inputTokens, plan.outputTokens);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      results.error.push(print(error.status, { error: errorOf(error) }));
    }
  }
  for (const [name, printed] of Object.entries(results))
    if (printed.length > 0)
      object[`${name}_file_id`] = storeFile(
        incoming.shelf,
        `${name}.jsonl`,
        'batch_output',
        Buffer.from(printed.join('')),
      ).id;
  Object.assign(object, {
    status,
    request_counts: { total: lines.length, completed: results.output.length, failed: results.error.length },
  });
}
