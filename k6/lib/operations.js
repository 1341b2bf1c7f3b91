import { target } from './target.js';

// This file recomputes the fake provider's output, so that responses are checked independently of any target.
const WORDS = 'Hello from the fake provider. Each word of this answer is one token, and never changes.'.split(' ');
const DIMENSIONS = 1536;

const expectedText = (tokens) => Array.from({ length: tokens }, (_, i) => WORDS[i % WORDS.length]).join(' ');

/**
 * The request builders, by operation. Each takes a size and returns a request, whose `fault` function says what is
 * wrong with a 200 response, if anything.
 */
export const OPERATIONS = {
  chat: (tokens = 16) => chat([], tokens),
  stream: (tokens = 64) => stream([], tokens, 0),
  embed: (inputs = 1) => embed(inputs),
  'embed-batch': (inputs = 16) => embed(inputs),
  agent: (bytes = 200_000) => chat(conversation(bytes), 16),
  'agent-turn': (bytes = 200_000) => stream(conversation(bytes), 200, 0),
  'long-stream': (tokens = 300) => stream([], tokens, 10),
};

function chatRequest(history, script, fields) {
  const messages = [...history, { role: 'user', content: `Say hello. [fake: ${script}]` }];
  return {
    url: `${target.baseUrl}/chat/completions`,
    body: JSON.stringify({ model: target.chatModel, messages, ...fields }),
  };
}

/** The provider counts the prompt that it received, so the usage shows whether the history reached it. */
function promptCheck(history) {
  const historyTokens = history.reduce((sum, { content }) => sum + 3 + Math.ceil(content.length / 4), 0);
  return (usage) => (usage.prompt_tokens > historyTokens ? undefined : 'the prompt was cut');
}

function chat(history, tokens) {
  const promptFault = promptCheck(history);
  const expected = expectedText(tokens);
  return {
    ...chatRequest(history, `tokens=${tokens}`),
    fault(response) {
      const { choices, usage } = JSON.parse(response.body);
      if (choices[0].message.content !== expected) return 'the content is wrong';
      if (choices[0].finish_reason !== 'stop') return 'the finish reason is wrong';
      return promptFault(usage);
    },
  };
}

function stream(history, tokens, pace) {
  const promptFault = promptCheck(history);
  const usageOption = history.length > 0 && { stream_options: { include_usage: true } };
  const expected = expectedText(tokens);
  return {
    ...chatRequest(history, `tokens=${tokens} pace=${pace}`, { stream: true, ...usageOption }),
    seconds: (tokens * pace) / 1000,
    fault(response) {
      const events = response.body
        .split('\n')
        .filter((line) => line.startsWith('data:'))
        .map((line) => line.slice(5).trim());
      if (events.pop() !== '[DONE]') return 'the stream has no end';
      const chunks = events.map((event) => JSON.parse(event));
      if (chunks.some((chunk) => chunk.error)) return 'the stream has an error';
      if (chunks.map(({ choices }) => choices[0]?.delta?.content ?? '').join('') !== expected)
        return 'the content is wrong';
      if (!chunks.some(({ choices }) => choices[0]?.finish_reason === 'stop')) return 'the stream has no finish';
      return usageOption ? promptFault(chunks.filter(({ usage }) => usage).pop().usage) : undefined;
    },
  };
}

function embed(count) {
  const input = Array.from({ length: count }, (_, i) => `Passage ${i} of a document that is being indexed.`);
  const firsts = input.map(firstComponent);
  return {
    url: `${target.baseUrl}/embeddings`,
    body: JSON.stringify({ model: target.embedModel, input, encoding_format: 'float' }),
    fault(response) {
      // k6 evaluates a selector in Go. Parsing every number in JavaScript would make k6 the bottleneck by far.
      const rows = response.json('data.#.[index,embedding.0,embedding.#]');
      if (rows?.length !== count) return 'the number of embeddings is wrong';
      if (rows.some(([, , length]) => length !== DIMENSIONS)) return 'an embedding has the wrong length';
      const inOrder = rows.every(([index, first], i) => index === i && Math.abs(first - firsts[i]) < 1e-6);
      return inOrder ? undefined : 'the embeddings are out of order';
    },
  };
}

function firstComponent(text) {
  let state = 0x811c9dc5;
  for (let i = 0; i < text.length; i++) state = Math.imul(state ^ text.charCodeAt(i), 0x01000193);
  let first;
  let squares = 0;
  for (let i = 0; i < DIMENSIONS; i++) {
    state = (Math.imul(state, 1_664_525) + 1_013_904_223) >>> 0;
    const value = (state + 0.5) / 2 ** 31 - 1;
    first ??= value;
    squares += value * value;
  }
  return first / Math.sqrt(squares);
}

/** Returns messages of source code, with the quotes, line breaks and accents that make JSON slow to parse. */
function conversation(bytes) {
  const turn = (i) => ({
    role: i % 2 ? 'assistant' : 'user',
    content: `export function step${i % 10}(name) {\n  return greet("café", name); // as reviewed\n}\n`.repeat(24),
  });
  const turns = 2 * Math.round(bytes / JSON.stringify(turn(0)).length / 2);
  return Array.from({ length: turns }, (_, i) => turn(i));
}
