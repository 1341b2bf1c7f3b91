import { RESPONSES, chatStream, longChatStream, vectors, type ProviderReply } from './responses';
import { BODY_SIZE, EVENT_SIZE, RESPONSE_SIZE, SHAPES, fill, list, numbers, prose, says } from './shapes';

/** One request at the documented limits, which must succeed. */
export interface Case {
  readonly name: string;
  readonly path: string;
  readonly request: () => string | FormData;
  /** The provider's first replies. Any further request gets a short response. */
  readonly replies?: () => ProviderReply[];
  /** True if the request's team has content logging on. */
  readonly isLogged?: boolean;
}

type Shape = keyof typeof SHAPES;

const [CHAT, MESSAGES, RESPONSES_PATH] = ['/v1/chat/completions', '/v1/messages', '/v1/responses'];
const HELLO = says('"Hello."');

const body = (model: string, members: string): string => `{"model":"${model}","max_tokens":9,${members}}`;

function requests(title: string, model: string, shapes: readonly Shape[], more: Partial<Case> = {}): Case[] {
  return shapes.map((shape) => ({
    name: `${title}: ${shape}`,
    path: CHAT,
    request: () => body(model, SHAPES[shape]()),
    ...more,
  }));
}

/** Returns a case for a response that is one long text, and a case for one with millions of values. */
function responses(title: string, model: string, dialect: keyof typeof RESPONSES, more: Partial<Case> = {}): Case[] {
  const request = (): string => body(model, `${HELLO},"input":null`);
  const write = RESPONSES[dialect];
  return [
    { name: `Response, ${title}: one long text`, replies: () => [{ body: Buffer.from(write(prose(RESPONSE_SIZE))) }] },
    {
      name: `Response, ${title}: numbers`,
      replies: () => [{ body: Buffer.from(write('"a"', `"x_ids":${numbers(RESPONSE_SIZE / 4)},`)) }],
    },
  ].map((one) => ({ path: CHAT, request, ...one, ...more }));
}

function events(title: string, model: string, path: string): Case[] {
  const request = (): string => body(model, `${HELLO},"stream":true`);
  return [
    { name: `Event, ${title}: 200,000 at once`, replies: () => [longChatStream()] },
    { name: `Event, ${title}: one long text`, replies: () => [chatStream(prose(EVENT_SIZE))] },
    { name: `Event, ${title}: numbers`, replies: () => [chatStream('"a"', `"x_ids":${numbers(EVENT_SIZE)},`)] },
    { name: `Event, ${title}: 1 MiB of numbers`, replies: () => [chatStream('"a"', `"x_ids":${numbers(2 ** 20)},`)] },
  ].map((one) => ({ path, request, ...one }));
}

function batchFile(lines: () => string): Case['request'] {
  return () => {
    const form = new FormData();
    form.set('purpose', 'batch');
    form.set('file', new Blob([lines()]), 'batch.jsonl');
    return form;
  };
}

const batchLine = (members: string): string =>
  `{"custom_id":"a","method":"POST","url":"${CHAT}","body":${body('chat', members)}}\n`;
const embed = (model: string, input: string): string =>
  `{"model":"${model}","encoding_format":"base64","input":${input}}`;
const REFUSAL = {
  status: 400,
  body: '{"error":{"message":"Unsupported parameter: \'seed\' is not supported with this model.","code":"unsupported_parameter","param":"seed"}}',
};

export const CASES: readonly Case[] = [
  ...requests('Pass-through', 'chat', [
    'one text of escapes',
    'numbers',
    'keys',
    'deep nesting',
    'an image',
    'a long user id',
  ]),
  ...requests('Extra body', 'extended', ['numbers']),
  ...requests('Fitting', 'fitted', ['numbers']),
  ...requests('Fitting', 'messages', ['tiny parts'], {
    path: MESSAGES,
    request: () => body('messages', `${SHAPES['tiny parts']()},"system":"sluice.1.a"`),
  }),
  ...requests('Chat to Messages', 'messages', [
    'one long text',
    'tiny messages',
    'medium messages',
    'tool calls',
    '4,096 tools',
    'an image',
    'a text file',
    '1 MiB of arguments',
  ]),
  ...requests('Chat to Gemini', 'gemini', ['tiny parts', 'one huge schema', 'a schema of 7,000 values']),
  ...requests('Chat to Converse', 'converse', ['one text of escapes', 'tool calls']),
  ...requests('Chat to Responses', 'responses', ['tiny messages', 'one huge schema']),
  ...requests('Messages to Chat', 'chat', ['one long text', 'tiny messages'], { path: MESSAGES }),
  {
    name: 'Responses to Chat: tiny messages',
    path: RESPONSES_PATH,
    request: () => body('chat', SHAPES['tiny messages']().replace('messages', 'input')),
  },
  {
    name: 'Responses to Chat: long instructions',
    path: RESPONSES_PATH,
    request: () => body('chat', `"input":"a","instructions":${prose(BODY_SIZE)}`),
  },
  {
    name: 'Repair: one long text',
    path: CHAT,
    request: () => body('chat', `"seed":1,${says(prose(BODY_SIZE / 2 - 4096))}`),
    replies: () => [REFUSAL],
  },
  ...requests('Token count', 'chat', ['one long text', 'tiny messages'], { path: `${MESSAGES}/count_tokens` }),
  ...requests('Guardrails', 'guarded', ['one long text', 'tiny parts', 'numbers', 'a text file', 'e-mail addresses']),
  ...requests('Webhook', 'checked', ['one long text', 'tiny parts']),
  ...requests('System prompt', 'prompted', ['numbers']),
  ...requests('Cache', 'cached', ['one long text']),
  ...requests('Content log', 'chat', ['keys'], { isLogged: true }),
  { name: 'Batch file: one line of numbers', path: '/v1/files', request: batchFile(() => batchLine(SHAPES.numbers())) },
  { name: 'Batch file: 100,000 lines', path: '/v1/files', request: batchFile(() => batchLine(HELLO).repeat(100_000)) },
  {
    name: 'Embeddings: token ids in, 2,048 vectors out',
    path: '/v1/embeddings',
    request: () => embed('chat', `[${list(2048, () => `[${fill('0,', BODY_SIZE / 2048 - 4)}0]`)}]`),
    replies: () => [
      { body: Buffer.from(`{"data":[${vectors(2048, (values, i) => `{"index":${i},"embedding":${values}}`)}]}`) },
    ],
  },
  {
    name: 'Embeddings to Gemini: 2,000 inputs',
    path: '/v1/embeddings',
    request: () => embed('vectors', `[${list(2000, () => prose(16_000))}]`),
    replies: () =>
      Array<ProviderReply>(20).fill({
        body: Buffer.from(`{"embeddings":[${vectors(100, (values) => `{"values":${values}}`)}]}`),
      }),
  },
  ...responses('pass-through', 'chat', 'chat'),
  ...responses('Responses pass-through', 'responses', 'responses', { path: RESPONSES_PATH }),
  ...responses('Messages to Chat', 'messages', 'messages'),
  ...responses('guardrails', 'guarded', 'chat'),
  ...responses('content log', 'chat', 'chat', { isLogged: true }),
  ...events('pass-through', 'chat', CHAT),
  ...events('Chat to Messages', 'chat', MESSAGES),
  ...events('guardrails', 'guarded', CHAT),
];
