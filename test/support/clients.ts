import Anthropic from '@anthropic-ai/sdk';
import OpenAI from 'openai';

export const SENTENCE = 'Hello from the fake provider. Each word of this answer is one token, and never changes.';
export const PNG = Buffer.from('89504e470d0a1a0a0000000d49484452', 'hex').toString('base64');
export const PDF = Buffer.from('%PDF-1.4 tiny').toString('base64');

const closed = (properties: object) => ({
  type: 'object',
  properties,
  required: Object.keys(properties),
  additionalProperties: false,
});
export const CITY = closed({ city: { type: 'string' }, people: { type: 'integer' } });
export const TOOLS = { weather: CITY, clock: closed({}) };

/** A request to a model, independent of any dialect. */
export interface Ask {
  model: string;
  stream: boolean;
  /** Earlier turns in the client's own dialect, which follow the prompt. */
  history?: any[];
  prompt: string;
  system?: string;
  tools?: Record<string, any>;
  force?: string;
  thinking?: boolean;
  image?: boolean;
  pdf?: boolean;
  schema?: any;
  maxTokens?: number;
  headers?: Record<string, string>;
}

export interface Answer {
  text: string;
  reasoning: string;
  calls: { id: string; name: string; args: any }[];
  finish: 'stop' | 'tool_calls' | 'length';
  tokens: [input: number, output: number];
  raw: any;
  /** Returns this response and a result for each tool call, as history. With `bare`, only text and calls are kept. */
  next(results: string[], bare?: boolean): any[];
}

export type Client = (ask: Ask) => Promise<Answer>;

const entries = (tools: Ask['tools']) => tools && Object.entries(tools);
const imageUrl = `data:image/png;base64,${PNG}`;
const file = { filename: 'a.pdf', file_data: `data:application/pdf;base64,${PDF}` };

/** The official SDKs, each called through its strictest helper. */
export function sdkClients(url: string, apiKey: string, fetch?: any) {
  const options = { apiKey, maxRetries: 0, timeout: 20_000, logLevel: 'off', fetch } as const;
  const openai = new OpenAI({ ...options, baseURL: `${url}/v1`, organization: null, project: null });
  const anthropic = new Anthropic({ ...options, baseURL: url, authToken: null });

  const chat: Client = async (ask) => {
    const media = [
      ask.image && { type: 'image_url', image_url: { url: imageUrl } },
      ask.pdf && { type: 'file', file },
    ].filter(Boolean);
    const content = media.length > 0 ? [{ type: 'text', text: ask.prompt }, ...media] : ask.prompt;
    const request: any = {
      model: ask.model,
      messages: [
        ...(ask.system ? [{ role: 'system', content: ask.system }] : []),
        { role: 'user', content },
        ...(ask.history ?? []),
      ],
      tools: entries(ask.tools)?.map(([name, parameters]) => ({ type: 'function', function: { name, parameters } })),
      tool_choice: ask.force && { type: 'function', function: { name: ask.force } },
      reasoning_effort: ask.thinking ? 'low' : undefined,
      response_format: ask.schema && {
        type: 'json_schema',
        json_schema: { name: 'out', schema: ask.schema, strict: true },
      },
      max_completion_tokens: ask.maxTokens,
    };
    let reasoning = '';
    const raw: any = ask.stream
      ? await openai.chat.completions
          .stream({ ...request, stream_options: { include_usage: true } }, { headers: ask.headers })
          .on('chunk', (chunk: any) => (reasoning += chunk.choices[0]?.delta.reasoning_content ?? ''))
          .finalChatCompletion()
      : await openai.chat.completions.create(request, { headers: ask.headers });
    const { message, finish_reason } = raw.choices[0];
    const calls = (message.tool_calls ?? []).map(({ id, function: f }: any) => ({
      id,
      name: f.name,
      args: JSON.parse(f.arguments),
    }));
    const plainCalls = message.tool_calls?.map(({ id, type, function: f }: any) => ({ id, type, function: f }));
    return {
      text: message.content ?? '',
      reasoning: reasoning || (message.reasoning_content ?? ''),
      calls,
      finish: finish_reason,
      tokens: [raw.usage.prompt_tokens, raw.usage.completion_tokens],
      raw,
      next: (results, bare) => [
        bare ? { role: 'assistant', content: message.content, tool_calls: plainCalls } : message,
        ...results.map((result, i) => ({ role: 'tool', tool_call_id: calls[i].id, content: result })),
      ],
    };
  };

  const responses: Client = async (ask) => {
    const media = [
      ask.image && { type: 'input_image', image_url: imageUrl, detail: 'auto' },
      ask.pdf && { type: 'input_file', ...file },
    ];
    const request: any = {
      model: ask.model,
      instructions: ask.system,
      input: [
        { role: 'user', content: [{ type: 'input_text', text: ask.prompt }, ...media.filter(Boolean)] },
        ...(ask.history ?? []),
      ],
      tools: entries(ask.tools)?.map(([name, parameters]) => ({ type: 'function', name, parameters, strict: false })),
      tool_choice: ask.force && { type: 'function', name: ask.force },
      reasoning: ask.thinking ? { effort: 'low', summary: 'auto' } : undefined,
      text: ask.schema && { format: { type: 'json_schema', name: 'out', schema: ask.schema, strict: true } },
      max_output_tokens: ask.maxTokens,
      store: false,
      include: ['reasoning.encrypted_content'],
    };
    const raw: any = ask.stream
      ? await openai.responses.stream(request, { headers: ask.headers }).finalResponse()
      : await openai.responses.create(request, { headers: ask.headers });
    const ofType = (type: string) => raw.output.filter((item: any) => item.type === type);
    const calls = ofType('function_call').map((item: any) => ({
      id: item.call_id,
      name: item.name,
      args: JSON.parse(item.arguments),
    }));
    const plain = raw.output.filter((item: any) => item.type !== 'reasoning').map(({ id: _id, ...item }: any) => item);
    return {
      text: ofType('message')
        .flatMap((item: any) => item.content.map((part: any) => part.text))
        .join(''),
      reasoning: ofType('reasoning')
        .flatMap((item: any) => item.summary.map((part: any) => part.text))
        .join(''),
      calls,
      finish:
        raw.status === 'completed'
          ? calls.length > 0
            ? 'tool_calls'
            : 'stop'
          : raw.incomplete_details.reason.replace('max_output_tokens', 'length'),
      tokens: [raw.usage.input_tokens, raw.usage.output_tokens],
      raw,
      next: (results, bare) => [
        ...(bare ? plain : raw.output),
        ...results.map((output, i) => ({ type: 'function_call_output', call_id: calls[i].id, output })),
      ],
    };
  };

  const messages: Client = async (ask) => {
    const source = (media_type: string, data: string) => ({ type: 'base64', media_type, data });
    const media = [
      ask.image && { type: 'image', source: source('image/png', PNG) },
      ask.pdf && { type: 'document', source: source('application/pdf', PDF) },
    ];
    const request: any = {
      model: ask.model,
      system: ask.system,
      messages: [
        { role: 'user', content: [{ type: 'text', text: ask.prompt }, ...media.filter(Boolean)] },
        ...(ask.history ?? []),
      ],
      tools: entries(ask.tools)?.map(([name, input_schema]) => ({ name, input_schema })),
      tool_choice: ask.force && { type: 'tool', name: ask.force },
      thinking: ask.thinking ? { type: 'enabled', budget_tokens: 2048 } : undefined,
      output_config: ask.schema && { format: { type: 'json_schema', schema: ask.schema } },
      max_tokens: ask.maxTokens ?? 4096,
    };
    const raw: any = ask.stream
      ? await anthropic.messages.stream(request, { headers: ask.headers }).finalMessage()
      : await anthropic.messages.create(request, { headers: ask.headers });
    const joined = (type: string) => raw.content.map((block: any) => (block.type === type ? block[type] : '')).join('');
    const calls = raw.content
      .filter((block: any) => block.type === 'tool_use')
      .map(({ id, name, input }: any) => ({ id, name, args: input }));
    const { input_tokens, cache_read_input_tokens, cache_creation_input_tokens, output_tokens } = raw.usage;
    return {
      text: joined('text'),
      reasoning: joined('thinking'),
      calls,
      finish:
        ({ end_turn: 'stop', tool_use: 'tool_calls', max_tokens: 'length' } as any)[raw.stop_reason] ?? raw.stop_reason,
      tokens: [input_tokens + (cache_read_input_tokens ?? 0) + (cache_creation_input_tokens ?? 0), output_tokens],
      raw,
      next: (results, bare) => [
        { role: 'assistant', content: raw.content.filter((block: any) => !bare || block.type !== 'thinking') },
        {
          role: 'user',
          content: results.map((content, i) => ({ type: 'tool_result', tool_use_id: calls[i].id, content })),
        },
      ],
    };
  };

  return { chat, responses, messages, openai, anthropic };
}

export const CLIENTS = ['chat', 'responses', 'messages'] as const;

export const ROUTES = { chat: '/v1/chat/completions', responses: '/v1/responses', messages: '/v1/messages' };

/** Returns the smallest valid request in a dialect. */
export function plainRequest(client: (typeof CLIENTS)[number], model: string, prompt = 'Hello', fields: object = {}) {
  const turns = [{ role: 'user', content: prompt }];
  const own = {
    chat: { messages: turns },
    responses: { input: turns },
    messages: { messages: turns, max_tokens: 4096 },
  };
  return { model, ...own[client], ...fields };
}

/** Returns the JSON in each event of a stream. */
export const payloads = (text: string): any[] =>
  [...text.matchAll(/^data: ?(\{.*)$/gm)].map(([, data]) => JSON.parse(data!));
