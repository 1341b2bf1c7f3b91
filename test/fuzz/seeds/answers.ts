import { json } from '../input';

const call = { name: 'f', arguments: '{"a":1}' };
const failure = { error: { message: 'No', type: 'overloaded_error', code: 429, details: [{ retryDelay: '1s' }] } };

const chatUsage = {
  prompt_tokens: 9,
  completion_tokens: 5,
  total_tokens: 14,
  prompt_tokens_details: { cached_tokens: 2 },
  completion_tokens_details: { reasoning_tokens: 1 },
};
const thought = {
  reasoning_content: 'Hm',
  reasoning_details: [{ type: 'reasoning.text', index: 0, text: 'Hm', signature: 's' }],
};
const toolCalls = [{ index: 0, id: 'c', type: 'function', function: call }];
const chunk = (delta: object, finish_reason: string | null = null) => ({
  choices: [{ index: 0, delta, finish_reason }],
});

const items = [
  { type: 'reasoning', id: 'rs', summary: [{ text: 'Hm' }], encrypted_content: 'e' },
  { type: 'message', id: 'm', content: [{ type: 'output_text', text: 'é' }] },
  { type: 'function_call', id: 'fc', call_id: 'c', ...call },
];
const response = {
  id: 'r',
  model: 'm',
  status: 'completed',
  output: items,
  usage: { input_tokens: 9, output_tokens: 5, input_tokens_details: { cached_tokens: 2 } },
};
const itemEvents = (item: object, kind: string, delta: string) => [
  { type: 'response.output_item.added', item },
  { type: `response.${kind}.delta`, delta },
  { type: 'response.output_item.done', item },
];

const blocks = [
  { type: 'thinking', thinking: 'Hm', signature: 's' },
  { type: 'text', text: 'é' },
  { type: 'tool_use', id: 'c', name: 'f', input: { a: 1 } },
];
const claudeUsage = { input_tokens: 9, output_tokens: 5, cache_read_input_tokens: 2, cache_creation_input_tokens: 1 };
const blockEvents = (index: number, delta: object) => [
  { type: 'content_block_start', index, content_block: blocks[index] },
  { type: 'content_block_delta', index, delta },
  { type: 'content_block_stop', index },
];

const parts = [
  { text: 'Hm', thought: true },
  { text: 'é', thoughtSignature: 's' },
  { functionCall: { name: 'f', args: { a: 1 } }, thoughtSignature: 's' },
];
const gemini = (some: object[], finishReason?: string) => ({
  candidates: [{ content: { parts: some }, finishReason }],
  usageMetadata: { promptTokenCount: 9, candidatesTokenCount: 5 },
});

const awsUsage = {
  inputTokens: 9,
  outputTokens: 5,
  cacheWriteInputTokens: 1,
  cacheDetails: [{ ttl: '1h', inputTokens: 1 }],
};
const toolUse = { toolUseId: 'c', name: 'f', input: { a: 1 } };
const awsDelta = (contentBlockIndex: number, delta: object) => ({
  type: 'contentBlockDelta',
  contentBlockIndex,
  delta,
});

/** The first character of each is its provider's place in `DIALECTS`. */
export const ANSWERS = [
  {
    model: 'm',
    choices: [{ message: { content: 'é', ...thought, tool_calls: toolCalls }, finish_reason: 'tool_calls' }],
    usage: chatUsage,
  },
  response,
  { type: 'message', model: 'm', content: blocks, stop_reason: 'tool_use', usage: claudeUsage },
  gemini(parts, 'STOP'),
  {
    output: {
      message: {
        content: [{ reasoningContent: { reasoningText: { text: 'Hm', signature: 's' } } }, { text: 'é' }, { toolUse }],
      },
    },
    stopReason: 'tool_use',
    usage: awsUsage,
  },
].flatMap((answer, i) => [`${i}${json(answer)}`, `${i}${json(failure)}`]);

const event = (data: any) =>
  `${data.type ? `event: ${data.type}\n` : ''}data: ${data === '[DONE]' ? data : json(data)}\n\n`;

export const STREAMS = [
  [
    chunk(thought),
    chunk({ content: 'é' }),
    chunk({ tool_calls: toolCalls }),
    chunk({}, 'tool_calls'),
    { choices: [], usage: chatUsage },
    '[DONE]',
  ],
  [
    { type: 'response.created', sequence_number: 0, response: { id: 'r', model: 'm' } },
    ...itemEvents(items[0]!, 'reasoning_summary_text', 'Hm'),
    ...itemEvents(items[1]!, 'output_text', 'é'),
    ...itemEvents(items[2]!, 'function_call_arguments', '{"a"'),
    { type: 'response.completed', response },
  ],
  [
    { type: 'message_start', message: { model: 'm', usage: claudeUsage } },
    ...blockEvents(0, { type: 'signature_delta', signature: 's' }),
    ...blockEvents(1, { type: 'text_delta', text: 'é' }),
    ...blockEvents(2, { type: 'input_json_delta', partial_json: '{}' }),
    { type: 'message_delta', delta: { stop_reason: 'tool_use' }, usage: { output_tokens: 7 } },
    { type: 'message_stop' },
  ],
  [gemini(parts.slice(0, 2)), gemini(parts.slice(2), 'STOP')],
  [
    awsDelta(0, { reasoningContent: { text: 'Hm', signature: 's', redactedContent: 'AA==' } }),
    awsDelta(1, { text: 'é' }),
    { type: 'contentBlockStart', contentBlockIndex: 2, start: { toolUse } },
    awsDelta(2, { toolUse: { input: '{}' } }),
    { type: 'messageStop', stopReason: 'tool_use' },
    { type: 'metadata', usage: awsUsage },
  ],
].flatMap((events: unknown[], i) =>
  [events, events.slice(-2), [...events.slice(0, 2), { type: 'error', ...failure }, ...events.slice(-2)]].map(
    (some) => `${i}${some.map(event).join('')}`,
  ),
);

export const ANSWER_WORDS = [
  ...['length', 'content_filter', 'refusal', 'error', 'incomplete', 'failed', 'max_tokens', 'SAFETY', 'MAX_TOKENS'],
  ...['redacted_thinking', 'stop_sequence', 'function_call', 'response.incomplete', 'response.failed', 'ping'],
  ...['"error":{},', '"base_resp":{"status_code":1},', '"refusal":"No",', '"promptFeedback":{"blockReason":"x"},'],
];
