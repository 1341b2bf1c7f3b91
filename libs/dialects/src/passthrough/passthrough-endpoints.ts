import { NO_USAGE, estimateTokens, estimatedUsage, type Usage } from '@sluice/core';
import { readChatUsage } from '../chat/chat-usage';
import { countOf, isCount, numberOf, objectOf, objectsOf, textOf, type JsonObject } from '../json/json-value';
import { statedUsd } from '../usage-fields';

/** What a request says that bears on its cost. */
export interface Ask {
  readonly inputTokens: number;
  /** How many answers, images or prompts it comes to. */
  readonly count: number;
  readonly outputCap: number;
  readonly characters: number;
  readonly uploadSize: number;
}

/** A route of OpenAI's that is never translated. */
export interface PassthroughEndpoint {
  readonly path: string;
  /** The event that ends a stream of it. */
  readonly lastEvent?: RegExp;
  /** What a good answer may be besides JSON. */
  readonly other?: 'bytes' | 'text';
  isAnswer(answer: JsonObject): boolean;
  /** For reserving, and for when the provider reports nothing. */
  guess(ask: Ask): Usage;
  /** From an answer, or from the event that ends one. */
  measure(answer: JsonObject, ask: Ask): Usage | undefined;
}

/** Guesses, from OpenAI's figures: a large square image, speech at a usual pace, and audio at 128 kbit/s. */
const TOKENS_PER_IMAGE = 4160;
const TOKENS_PER_SPOKEN_CHARACTER = 1.5;
const AUDIO_BYTES_PER_SECOND = 16_000;
const TOKENS_PER_SECOND = { input: 17, output: 4 };

/** In any of the spellings that these routes use. */
function tokens({ usage }: JsonObject): Usage | undefined {
  const counts = objectOf(usage);
  const given = counts.input_tokens ?? counts.prompt_tokens ?? counts.total_tokens;
  const [input, output] = [countOf(given), countOf(counts.output_tokens ?? counts.completion_tokens)];
  if (input + output === 0) return undefined;
  const details = objectOf(counts.input_tokens_details ?? counts.input_token_details);
  const part = (count: unknown): number => Math.min(countOf(count), input);
  return {
    ...NO_USAGE,
    input,
    output,
    media: { imageInput: part(details.image_tokens), audioInput: part(details.audio_tokens) },
    statedUsd: statedUsd(counts),
  };
}

function textIn({ inputTokens }: Ask): Usage {
  return estimatedUsage(inputTokens, 0);
}

function asImages(usage: Usage, count: number, textOutput = 0): Usage {
  const imageOutput = Math.max(usage.output - textOutput, 0);
  return { ...usage, media: { ...usage.media, imageOutput }, units: { name: 'images', count } };
}

function images(path: string): PassthroughEndpoint {
  const guess = ({ inputTokens, count }: Ask): Usage =>
    asImages(estimatedUsage(inputTokens, count * TOKENS_PER_IMAGE), count);
  return {
    path,
    lastEvent: /^image_\w+\.completed$/,
    isAnswer: ({ data }) => objectsOf(data).length > 0,
    guess,
    measure(answer, ask) {
      const count = objectsOf(answer.data).length || ask.count;
      const reported = tokens(answer);
      const textOutput = countOf(objectOf(objectOf(answer.usage).output_tokens_details).text_tokens);
      if (reported !== undefined) return asImages(reported, count, textOutput);
      return { ...guess({ ...ask, count }), statedUsd: statedUsd(objectOf(answer.usage)) };
    },
  };
}

function listening(seconds: number, guessed: boolean): Usage {
  const count = Math.ceil(seconds);
  const usage = estimatedUsage(count * TOKENS_PER_SECOND.input, count * TOKENS_PER_SECOND.output);
  return { ...usage, media: { audioInput: usage.input }, units: { name: 'seconds', count, guessed } };
}

function transcriptions(path: string): PassthroughEndpoint {
  const guess = ({ uploadSize }: Ask): Usage => listening(uploadSize / AUDIO_BYTES_PER_SECOND, true);
  return {
    path,
    lastEvent: /^transcript\.text\.done$/,
    other: 'text',
    isAnswer: ({ text }) => typeof text === 'string',
    guess,
    measure(answer) {
      const seconds = numberOf(objectOf(answer.usage).seconds ?? answer.duration);
      const measured = seconds > 0 && isCount(Math.ceil(seconds)) ? listening(seconds, false) : undefined;
      const reported = tokens(answer);
      if (reported === undefined) return measured && { ...measured, statedUsd: statedUsd(objectOf(answer.usage)) };
      // A price by the minute must still find something to charge.
      return { ...reported, units: (measured ?? listening(reported.input / TOKENS_PER_SECOND.input, true)).units };
    },
  };
}

function spoken(usage: Usage, { characters }: Ask): Usage {
  return { ...usage, media: { audioOutput: usage.output }, units: { name: 'characters', count: characters } };
}

/** Cohere and servers like it bill a long list of documents as several searches. */
function reranked(answer: JsonObject, ask: Ask): Usage {
  const meta = objectOf(answer.meta);
  const usage = objectOf(answer.usage);
  const searches = countOf(objectOf(meta.billed_units).search_units ?? usage.search_units);
  const reported = tokens(answer) ?? tokens({ usage: meta.billed_units }) ?? tokens({ usage: meta.tokens });
  return { ...(reported ?? textIn(ask)), requests: searches || undefined, statedUsd: statedUsd(usage) };
}

export const PASSTHROUGH_ENDPOINTS = {
  completions: {
    path: '/completions',
    isAnswer: ({ choices }) => objectsOf(choices).length > 0,
    guess: ({ inputTokens, outputCap }) => estimatedUsage(inputTokens, outputCap),
    measure: (answer, { inputTokens }) =>
      readChatUsage(answer) ??
      estimatedUsage(
        inputTokens,
        estimateTokens(objectsOf(answer.choices).reduce((sum, { text }) => sum + textOf(text).length, 0)),
      ),
  },
  moderations: {
    path: '/moderations',
    isAnswer: ({ results }) => Array.isArray(results),
    guess: textIn,
    measure: tokens,
  },
  rerank: {
    path: '/rerank',
    isAnswer: ({ results, data }) => Array.isArray(results ?? data),
    guess: textIn,
    measure: reranked,
  },
  generations: images('/images/generations'),
  edits: images('/images/edits'),
  variations: images('/images/variations'),
  speech: {
    path: '/audio/speech',
    lastEvent: /^speech\.audio\.done$/,
    other: 'bytes',
    isAnswer: () => false,
    guess: (ask) =>
      spoken(estimatedUsage(ask.inputTokens, Math.ceil(ask.characters * TOKENS_PER_SPOKEN_CHARACTER)), ask),
    measure(answer, ask) {
      const reported = tokens(answer);
      return reported && spoken(reported, ask);
    },
  },
  transcriptions: transcriptions('/audio/transcriptions'),
  translations: transcriptions('/audio/translations'),
} satisfies Record<string, PassthroughEndpoint>;
