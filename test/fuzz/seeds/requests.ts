import { encodeReasoning, type SignedReasoning } from '../../../libs/dialects/src/neutral/signed-reasoning';
import { json } from '../input';

const seal = (kind: SignedReasoning['kind'], data = 'c2ln') =>
  encodeReasoning({ issuer: 'own', kind, data, text: 'Hm', id: 'rs_1', chars: 0, calls: 0 });
const IMAGE = 'data:image/png;base64,iVBORw0KGgo=';
const PDF = 'data:application/pdf;base64,JVBERg==';
const cache_control = { type: 'ephemeral', ttl: '1h', scope: 'global' };
const schema = {
  type: 'object',
  properties: { a: { $ref: '#/$defs/a' }, b: { anyOf: [{ type: 'array', items: { enum: [1] } }, { type: 'null' }] } },
  $defs: { a: { type: ['string', 'null'], minLength: 1 } },
  required: ['a'],
  additionalProperties: false,
};
const user = (content: unknown) => ({ role: 'user', content });
const tool = { name: 'f', description: 'd', strict: true };
const call = { name: 'f', arguments: '{"a":1}' };

const chat = [
  { messages: [{ role: 'system', content: 'S' }, user('Hi')], stream: true, stream_options: { include_usage: false } },
  { messages: [user('Hi')], n: 1, max_completion_tokens: 9, max_tokens: null, stop: ['x'], temperature: 1, user: 'u' },
  {
    messages: [
      user([
        { type: 'image_url', image_url: { url: IMAGE, detail: 'low' } },
        { type: 'file', file: { file_data: PDF, filename: 'a' } },
        { type: 'input_audio', input_audio: { data: 'AA==', format: 'wav' } },
      ]),
    ],
  },
  {
    messages: [user('Hi')],
    reasoning_effort: 'low',
    response_format: { type: 'json_schema', json_schema: { name: 'o', schema } },
  },
  {
    messages: [
      user([{ type: 'text', text: 'Hi', cache_control }]),
      {
        role: 'assistant',
        content: 'A',
        reasoning_content: 'Hm',
        reasoning_details: [{ type: 'reasoning.encrypted', data: seal('thinking') }],
        tool_calls: [{ id: 'c', type: 'function', function: call }],
      },
      { role: 'tool', tool_call_id: 'c', content: 'R' },
    ],
    tools: [{ type: 'function', function: { ...tool, parameters: schema } }],
    tool_choice: { type: 'function', function: { name: 'f' } },
    parallel_tool_calls: false,
  },
];

const responses = [
  {
    input: 'Hi',
    instructions: 'S',
    stream: true,
    max_output_tokens: 9,
    store: false,
    reasoning: { effort: 'high', summary: 'auto' },
  },
  { input: [{ type: 'item_reference', id: 'msg_1' }, user('Hi')], previous_response_id: null, background: false },
  {
    input: [
      user([
        { type: 'input_image', image_url: IMAGE },
        { type: 'input_file', file_data: PDF },
      ]),
    ],
    text: { format: { type: 'json_schema', name: 'o', schema } },
  },
  {
    input: [
      user([{ type: 'input_text', text: 'Hi' }]),
      {
        type: 'reasoning',
        id: 'rs_1',
        summary: [{ type: 'summary_text', text: 'Hm' }],
        encrypted_content: seal('item'),
      },
      { type: 'message', role: 'assistant', content: [{ type: 'output_text', text: 'A' }] },
      { type: 'function_call', call_id: 'c', ...call },
      { type: 'function_call_output', call_id: 'c', output: 'R' },
      { type: 'custom_tool_call', call_id: 'd', name: 'g', input: 'x' },
      { type: 'custom_tool_call_output', call_id: 'd', output: [{ type: 'input_text', text: 'R' }] },
    ],
    tools: [
      { type: 'function', ...tool, parameters: schema },
      { type: 'custom', name: 'g', format: { type: 'grammar', syntax: 'lark', definition: 'x' } },
      { type: 'namespace', name: 'n', tools: [{ type: 'function', name: 'h' }] },
      { type: 'web_search' },
    ],
    tool_choice: 'required',
  },
];

const messages = [
  {
    system: [{ type: 'text', text: 'S', cache_control }],
    messages: [user('Hi')],
    stream: true,
    metadata: { user_id: 'u' },
    top_k: 1,
    stop_sequences: ['x'],
    context_management: {},
  },
  {
    messages: [
      user([
        { type: 'image', source: { type: 'url', url: 'https://a.test/a.png' } },
        { type: 'document', title: 't', source: { type: 'base64', media_type: 'application/pdf', data: 'JVBERg==' } },
      ]),
    ],
  },
  { messages: [user('Hi')], output_config: { effort: 'low', format: { type: 'json_schema', schema } } },
  {
    messages: [
      user('Hi'),
      {
        role: 'assistant',
        content: [
          { type: 'thinking', thinking: 'Hm', signature: seal('details', '[{}]') },
          { type: 'redacted_thinking', data: seal('call') },
          { type: 'tool_use', id: 'c', name: 'f', input: { a: 1 } },
        ],
      },
      user([{ type: 'tool_result', tool_use_id: 'c', is_error: true, content: [{ type: 'text', text: 'R' }] }]),
    ],
    tools: [{ ...tool, input_schema: schema }],
    tool_choice: { type: 'auto', disable_parallel_tool_use: true },
    thinking: { type: 'enabled', budget_tokens: 1024 },
  },
].map((body) => ({ ...body, max_tokens: 2000 }));

export const REQUESTS = [...chat, ...responses, ...messages].map((body) => json({ model: 'm', ...body }));
