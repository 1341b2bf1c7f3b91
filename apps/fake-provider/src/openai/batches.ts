import type { Call, Handler } from '../call';
import { objectAt, optionsAt, tryParseJson, stringAt } from '../json-fields';
import type { IncomingRequest } from '../incoming-request';
import { toPlan } from '../plan';
import { ApiError, invalid } from '../api-error';
import { ObjectStore } from '../object-store';
import { readChat } from './chat-reader';
import { ChatWriter } from './chat-writer';
import { errorOf } from './dialect';
import { storeFile, type StoredFile } from './files';
import { sendSimpleResponse } from './simple-response';

interface Batch {
  readonly object: Record<string, unknown>;
  readonly input: Buffer;
  readonly dueAt: number;
}

/**
 * Creates a batch. The batch is due after the `latency` of the script in `metadata.fake`, and is processed when it is
 * first retrieved after that time.
 */
export const createBatch: Handler = (call, incoming) => {
  const { input_file_id, endpoint, completion_window, metadata = null } = incoming.body;
  const { object: file, bytes } = incoming.objectStore.get<StoredFile>('file-', input_file_id);
  if (file.purpose !== 'batch') throw invalid('The file\'s purpose must be "batch".', 'input_file_id');
  if (endpoint !== '/v1/chat/completions')
    throw invalid('This server takes only batches of /v1/chat/completions.', 'endpoint');
  const { latency } = incoming.script(stringAt(optionsAt(metadata, 'metadata').fake ?? '', 'metadata.fake'));
  const id = ObjectStore.newId('batch_');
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
  incoming.objectStore.put(id, { object, input: bytes, dueAt: Date.now() + latency }, bytes.length);
  return sendSimpleResponse(call, incoming, '', { json: object });
};

export const retrieveBatch: Handler = (call, incoming) => {
  const batch = batchAt(incoming);
  if (batch.object.status === 'in_progress' && Date.now() >= batch.dueAt)
    processBatch(call, incoming, batch, 'completed');
  return sendSimpleResponse(call, incoming, '', { json: batch.object });
};

/** Cancels a batch. The batch's first request counts as already completed. */
export const cancelBatch: Handler = (call, incoming) => {
  const batch = batchAt(incoming);
  if (batch.object.status !== 'in_progress') throw new ApiError(400, 'The batch has already ended.');
  processBatch(call, incoming, batch, 'cancelled');
  return sendSimpleResponse(call, incoming, '', { json: batch.object });
};

function batchAt(incoming: IncomingRequest): Batch {
  return incoming.objectStore.get('batch_', incoming.pathParam(/\/batches\/([^/]+)/));
}

function processBatch(
  call: Call,
  incoming: IncomingRequest,
  { object, input }: Batch,
  status: 'completed' | 'cancelled',
): void {
  const lines = input
    .toString()
    .split('\n')
    .filter((line) => line.trim() !== '');
  const results: Record<'output' | 'error', string[]> = { output: [], error: [] };
  for (const [i, line] of lines.slice(0, status === 'cancelled' ? 1 : undefined).entries()) {
    const { custom_id, body } = objectAt(tryParseJson(line), 'line');
    const serialize = (status_code: number, responseBody: unknown): string =>
      `${JSON.stringify({ id: `batch_req_${i}`, custom_id, response: { status_code, request_id: `req_${i}`, body: responseBody }, error: null })}\n`;
    try {
      const request = incoming.withBody(Buffer.from(JSON.stringify(body ?? null)));
      const plan = toPlan(readChat(request.body), request);
      if (plan.script.status !== undefined) throw new ApiError(plan.script.status, 'The script asked for a status.');
      results.output.push(serialize(200, tryParseJson(new ChatWriter(plan, request).nonStreamingBody())));
      call.addUsage(plan.inputTokens, plan.outputTokens);
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      results.error.push(serialize(error.status, { error: errorOf(error) }));
    }
  }
  for (const [name, resultLines] of Object.entries(results))
    if (resultLines.length > 0)
      object[`${name}_file_id`] = storeFile(
        incoming.objectStore,
        `${name}.jsonl`,
        'batch_output',
        Buffer.from(resultLines.join('')),
      ).id;
  Object.assign(object, {
    status,
    request_counts: { total: lines.length, completed: results.output.length, failed: results.error.length },
  });
}
