import { KeyMatcher } from '@sluice/auth';
import { ByteList, Secret } from '@sluice/core';
import {
  CLIENT_DIALECTS,
  rulesFor,
  scanEmbeddingsRequest,
  type AttemptContext,
  type CallPlan,
  type ClientRequest,
  type Destination,
} from '@sluice/dialects';
import { StreamRelay } from '@sluice/streaming';
import { KEY } from '../target';

export interface Operation {
  readonly name: string;
  /** The number of runs that are timed together. */
  readonly batch: number;
  /** Runs the operation once, and throws if the result is wrong. */
  readonly run: () => unknown;
}

const OPENAI: Destination = {
  id: 'openai',
  model: 'gpt-4o-mini',
  platform: 'openai',
  dialects: ['chat'],
  quirks: { streamOptions: true, renamedFields: {}, base64Embeddings: true },
  rules: rulesFor('openai', 'gpt-4o-mini'),
};
const CLAUDE: Destination = {
  ...OPENAI,
  platform: 'anthropic',
  dialects: ['messages'],
  rules: rulesFor('anthropic', 'claude-haiku-4-5'),
};
const CONTEXT: AttemptContext = {
  request: { id: 'micro', time: 0 },
  clientHeaders: {},
  maxResponseSize: Infinity,
  memory: { recall: () => Promise.resolve([]), remember: () => undefined },
  filterFallsBack: false,
  issued: () => undefined,
  made: () => undefined,
  classifyError({ message }) {
    throw new Error(message);
  },
};

function plan(request: ClientRequest, destination = OPENAI): CallPlan {
  return request.plan(destination, CONTEXT) as CallPlan;
}

export const SMALL_CHAT = { model: 'demo', messages: [{ role: 'user', content: 'Say hello in one short sentence.' }] };

/** Returns the hot-path operations that need neither a socket nor Nest. */
export function libraryOperations(): Operation[] {
  const matcher = new KeyMatcher(new Secret(KEY));
  const headers = { authorization: `Bearer ${KEY}` };
  const code = 'export function step(name) {\n  return greet("café", name); // as reviewed\n}\n'.repeat(24);
  const agent = { model: 'demo', messages: Array.from({ length: 100 }, () => ({ role: 'user', content: code })) };
  const vector = Array.from({ length: 1536 }, (_, i) => Number((Math.sin(i) / 10).toFixed(9)));
  const vectors = {
    data: Array.from({ length: 16 }, (_, index) => ({ index, embedding: vector })),
    usage: { prompt_tokens: 64 },
  };
  const embeddings = (format: string): ClientRequest =>
    scanEmbeddingsRequest(arriving({ model: 'e', input: Array(16).fill('a'), encoding_format: format })());
  const completion = {
    choices: [{ index: 0, message: { role: 'assistant', content: 'Hello there.' }, finish_reason: 'stop' }],
    usage: { prompt_tokens: 10, completion_tokens: 3, total_tokens: 13 },
  };
  return [
    { name: 'auth: check a key', batch: 1000, run: () => matcher.check(headers) },
    scanAndSplice('scan and splice: small chat', SMALL_CHAT, 1000),
    scanAndSplice('scan and splice: 200 KB conversation', agent, 10),
    scanAndSplice('translate: small chat to Messages', SMALL_CHAT, 100, CLAUDE),
    scanAndSplice('translate: 200 KB conversation to Messages', agent, 10, CLAUDE),
    responseOperation(
      'answer: check a small chat',
      CLIENT_DIALECTS.chat.scanRequest(arriving(SMALL_CHAT)()),
      completion,
      1000,
    ),
    responseOperation('embeddings: check 16 vectors', embeddings('float'), vectors, 10),
    responseOperation('embeddings: convert 16 vectors to base64', embeddings('base64'), vectors, 1),
    relayEvent(),
  ];
}

/** Returns a function that builds a body from 64 KiB chunks, as a socket would deliver it. */
function arriving(value: object): () => ByteList {
  const bytes = Buffer.from(JSON.stringify(value));
  const pieces = Array.from({ length: Math.ceil(bytes.length / 65_536) }, (_, i) =>
    bytes.subarray(i * 65_536, (i + 1) * 65_536),
  );
  return () => {
    const body = new ByteList();
    for (const piece of pieces) body.push(piece);
    return body;
  };
}

function scanAndSplice(name: string, request: object, batch: number, destination = OPENAI): Operation {
  const body = arriving(request);
  return { name, batch, run: () => plan(CLIENT_DIALECTS.chat.scanRequest(body()), destination) };
}

function responseOperation(name: string, request: ClientRequest, response: object, batch: number): Operation {
  const body = arriving(response);
  const call = plan(request);
  return {
    name,
    batch,
    run() {
      const { failure } = call.readResponse(body());
      if (failure !== undefined) throw failure;
    },
  };
}

function relayEvent(): Operation {
  const { codec } = plan(CLIENT_DIALECTS.chat.scanRequest(arriving({ ...SMALL_CHAT, stream: true })()));
  if (codec === undefined) throw new Error('The request is not a stream.');
  const nothing = (): void => undefined;
  const relay = new StreamRelay(
    codec,
    { maxEventSize: 2 ** 24, streamIdleTimeout: 1, requestTimeout: 1 },
    { client: { write: () => true, whenDrained: nothing }, pause: nothing, resume: nothing, commit: nothing },
  );
  const chunk = { id: 'chatcmpl-1', object: 'chat.completion.chunk', created: 1_700_000_000, model: 'gpt-4o-mini' };
  const event = Buffer.from(
    `data: ${JSON.stringify({ ...chunk, choices: [{ index: 0, delta: { content: ' token' }, finish_reason: null }], usage: null })}\n\n`,
  );
  return { name: 'stream: frame and observe an event', batch: 1000, run: () => relay.push(event) };
}
