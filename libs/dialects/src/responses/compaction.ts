import { ByteList, malformedResponse } from '@sluice/core';
import { JsonFields } from '../json/json-fields';
import { JsonReader } from '../json/json-reader';
import { JsonSplice } from '../json/json-splice';
import { objectsOf, parseObject, textOf } from '../json/json-value';
import { mapInputItems, userMessage } from './history-body';

/** The start of the `encrypted_content` of a compaction item that the gateway wrote. The rest is the summary in base64. */
export const COMPACTION_PREFIX = 'sluice.c1.';

const SUMMARY_REQUEST =
  'The conversation above is about to be replaced by your summary of it, and nothing else will be kept. ' +
  "Write that summary now. Include the user's goals, every instruction and constraint that still applies, " +
  'the decisions made, the facts, names and tool results that are still needed, and what remains to be done. ' +
  'Reply with the summary only.';

const SUMMARY_HEADING = 'The earlier part of this conversation was replaced by this summary:\n\n';

/** The request fields that shape the conversation's own replies, and so would keep the model from writing a plain summary. */
const REPLY_FIELDS = new Set(['tool_choice', 'text', 'store']);

/** Turns a request for a compaction into an ordinary request for a summary. */
export function summaryRequest(body: ByteList): ByteList {
  const asked = mapInputItems(body, (item) => item, userMessage(SUMMARY_REQUEST));
  const fields = new JsonFields(new JsonReader(asked.join()));
  const splice = new JsonSplice(asked);
  splice.remove(
    fields,
    fields.list.filter(({ name }) => REPLY_FIELDS.has(name)),
  );
  // The tools stay, because some providers refuse earlier calls without them.
  const choice = fields.find('tools')?.type === 'array' ? '"tool_choice":"none",' : '';
  const { start } = fields.required('model', 'string');
  splice.replace(start, start, `"store":false,${choice}`);
  return splice.apply();
}

/** Turns the response to a `summaryRequest` into a compaction. A provider's own compaction is returned as it is. */
export function asCompaction(body: ByteList): ByteList {
  const response = parseObject(body.join().toString()) ?? {};
  if (response.object !== 'response') return body;
  const summary = objectsOf(response.output)
    .flatMap(({ type, content }) => (type === 'message' ? objectsOf(content) : []))
    .map(({ text }) => textOf(text))
    .join('');
  if (response.status !== 'completed' || summary.trim() === '')
    throw malformedResponse('has no complete summary of the conversation', 'compaction_failed');
  const { id, created_at, usage } = response;
  const item = {
    id: textOf(id).replace('resp', 'cmp'),
    type: 'compaction',
    encrypted_content: COMPACTION_PREFIX + Buffer.from(summary).toString('base64url'),
  };
  const compaction = { id, object: 'response.compaction', created_at, output: [item], usage };
  return ByteList.of(Buffer.from(JSON.stringify(compaction)));
}

/** Replaces each compaction item that the gateway wrote with a user message that holds its summary. */
export function expandCompactions(body: ByteList): ByteList {
  return mapInputItems(body, (json) => {
    const content = json.includes(COMPACTION_PREFIX) ? textOf(parseObject(json)?.encrypted_content) : '';
    if (!content.startsWith(COMPACTION_PREFIX)) return json;
    return userMessage(SUMMARY_HEADING + Buffer.from(content.slice(COMPACTION_PREFIX.length), 'base64url').toString());
  });
}
