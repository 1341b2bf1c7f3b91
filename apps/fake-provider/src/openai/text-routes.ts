import type { Handler } from '../call';
import { isJsonObject, modelOf, optionsAt, stringAt, stringsAt, tokensIn, positiveInteger } from '../json-fields';
import { scriptIn } from '../script';
import { joinTokens, defaultText, words } from '../tokens';
import { tokensInAll } from '../vectors';
import { sendSimpleResponse } from './simple-response';

function textsAt(value: unknown, path: string): readonly string[] {
  return typeof value === 'string' ? [value] : stringsAt(value, path);
}

export const completions: Handler = (call, incoming) => {
  const { body } = incoming;
  const prompts = textsAt(body.prompt ?? '', 'prompt');
  const script = incoming.script(scriptIn(prompts[0] ?? ''));
  const maxTokens = positiveInteger(body, 'max_tokens', 1_000_000) ?? 16;
  const outputs = prompts.map((prompt) =>
    script.echo ? prompt : joinTokens(defaultText(Math.min(script.tokens, maxTokens))),
  );
  const tokens = [tokensInAll(prompts), outputs.reduce((sum, text) => sum + words(text).length, 0)] as const;
  const usage = { prompt_tokens: tokens[0], completion_tokens: tokens[1], total_tokens: tokens[0] + tokens[1] };
  const head = {
    id: `cmpl-${incoming.id(0, 24)}`,
    object: 'text_completion',
    created: 1_700_000_000,
    model: modelOf(body),
  };
  const choice = (text: string, index: number, finish_reason: string | null): object => ({
    text,
    index,
    logprobs: null,
    finish_reason,
  });
  if (body.stream !== true)
    return sendSimpleResponse(call, incoming, prompts[0] ?? '', {
      json: { ...head, choices: outputs.map((text, i) => choice(text, i, 'stop')), usage },
      tokens,
    });
  const choices = outputs.flatMap((text, i) => [
    ...(words(text) as string[]).map((word) => choice(word, i, null)),
    choice('', i, 'stop'),
  ]);
  const counts =
    optionsAt(body.stream_options, 'stream_options').include_usage === true ? [{ ...head, choices: [], usage }] : [];
  return sendSimpleResponse(call, incoming, prompts[0] ?? '', {
    events: [...choices.map((one) => ({ ...head, choices: [one] })), ...counts, '[DONE]'],
    tokens,
  });
};

const CATEGORIES = ['harassment', 'hate', 'illicit', 'self-harm', 'sexual', 'violence'];

/** Handles moderation. A text is flagged for each category whose name it contains. */
export const moderations: Handler = (call, incoming) => {
  const inputs = textsAt(incoming.body.input, 'input');
  const results = inputs.map((text) => {
    const each = <T>(value: (isHit: boolean) => T): object =>
      Object.fromEntries(CATEGORIES.map((name) => [name, value(text.includes(name))]));
    return {
      flagged: CATEGORIES.some((name) => text.includes(name)),
      categories: each(Boolean),
      category_scores: each(Number),
    };
  });
  return sendSimpleResponse(call, incoming, inputs[0] ?? '', {
    json: { id: `modr-${incoming.id(0, 24)}`, model: modelOf(incoming.body), results },
  });
};

/** Handles reranking. A document's score is the fraction of the query's words that it contains. */
export const rerank: Handler = (call, incoming) => {
  const { body } = incoming;
  const query = stringAt(body.query, 'query');
  const given = Array.isArray(body.documents)
    ? body.documents.map((item: unknown) => (isJsonObject(item) ? item.text : item))
    : body.documents;
  const documents = stringsAt(given, 'documents');
  const queryWords = query.split(/\s+/);
  const results = documents
    .map((text, index) => ({
      index,
      relevance_score: queryWords.filter((word) => text.includes(word)).length / queryWords.length,
    }))
    .sort((a, b) => b.relevance_score - a.relevance_score)
    .slice(0, positiveInteger(body, 'top_n', 10_000));
  const total_tokens = tokensIn(query) + tokensInAll(documents);
  return sendSimpleResponse(call, incoming, query, {
    json: { model: modelOf(body), results, usage: { total_tokens } },
    tokens: [total_tokens, 0],
  });
};
