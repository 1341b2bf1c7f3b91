import { NO_USAGE, estimateTokens, estimatedUsage, type Usage } from '@sluice/core';
import { readChatUsage } from '../chat/chat-usage';
import { countOf, isCount, numberOf, objectOf, objectsOf, textOf, type JsonObject } from '../json/json-value';
import { statedUsd } from '../usage-fields';

/** The properties of a request that affect its cost. */
export interface CostFactors {
  readonly inputTokens: number;
  /** The number of completions, images or prompts requested. */
  readonly count: number;
  readonly outputCap: number;
  readonly characters: number;
  readonly uploadSize: number;
}

/** An OpenAI endpoint whose requests are forwarded and never translated. */
export interface PassthroughEndpoint {
  readonly path: string;
  /** Matches the type of the event that ends a stream. */
  readonly lastEvent?: RegExp;
  /** The form that a valid response may have instead of JSON. */
  readonly nonJsonResponse?: 'bytes' | 'text';
  isValidResponse(response: JsonObject): boolean;
  /** Estimates the usage, for reservations and for responses that report none. */
  estimateUsage(factors: CostFactors): Usage;
  /** Reads the usage from a response, or from the event that ends a stream. */
  readUsage(response: JsonObject, factors: CostFactors): Usage | undefined;
}

/**
 * The estimates below use OpenAI's figures for a large square image, speech at a normal pace, and audio at 128 kbit/s.
 */
const TOKENS_PER_IMAGE = 4160;
const TOKENS_PER_SPOKEN_CHARACTER = 1.5;
const AUDIO_BYTES_PER_SECOND = 16_000;
const TOKENS_PER_SECOND = { input: 17, output: 4 };

/** Reads token counts in any of the spellings that these endpoints use. */
function readTokenUsage({ usage }: JsonObject): Usage | undefined {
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

function inputOnlyUsage({ inputTokens }: CostFactors): Usage {
  return estimatedUsage(inputTokens, 0);
}

function asImages(usage: Usage, count: number, textOutput = 0): Usage {
  const imageOutput = Math.max(usage.output - textOutput, 0);
  return { ...usage, media: { ...usage.media, imageOutput }, units: { name: 'images', count } };
}

function images(path: string): PassthroughEndpoint {
  const estimateUsage = ({ inputTokens, count }: CostFactors): Usage =>
    asImages(estimatedUsage(inputTokens, count * TOKENS_PER_IMAGE), count);
  return {
    path,
    lastEvent: /^image_\w+\.completed$/,
    isValidResponse: ({ data }) => objectsOf(data).length > 0,
    estimateUsage,
    readUsage(response, factors) {
      const count = objectsOf(response.data).length || factors.count;
      const reported = readTokenUsage(response);
      const textOutput = countOf(objectOf(objectOf(response.usage).output_tokens_details).text_tokens);
      if (reported !== undefined) return asImages(reported, count, textOutput);
      return { ...estimateUsage({ ...factors, count }), statedUsd: statedUsd(objectOf(response.usage)) };
    },
  };
}

function transcriptionUsage(seconds: number, guessed: boolean): Usage {
  const count = Math.ceil(seconds);
  const usage = estimatedUsage(count * TOKENS_PER_SECOND.input, count * TOKENS_PER_SECOND.output);
  return { ...usage, media: { audioInput: usage.input }, units: { name: 'seconds', count, guessed } };
}

function transcriptions(path: string): PassthroughEndpoint {
  const estimateUsage = ({ uploadSize }: CostFactors): Usage =>
    transcriptionUsage(uploadSize / AUDIO_BYTES_PER_SECOND, true);
  return {
    path,
    lastEvent: /^transcript\.text\.done$/,
    nonJsonResponse: 'text',
    isValidResponse: ({ text }) => typeof text === 'string',
    estimateUsage,
    readUsage(response) {
      const seconds = numberOf(objectOf(response.usage).seconds ?? response.duration);
      const measured = seconds > 0 && isCount(Math.ceil(seconds)) ? transcriptionUsage(seconds, false) : undefined;
      const reported = readTokenUsage(response);
      if (reported === undefined) return measured && { ...measured, statedUsd: statedUsd(objectOf(response.usage)) };
      // Derive a duration from the tokens, so that a per-minute price still has something to charge.
      return {
        ...reported,
        units: (measured ?? transcriptionUsage(reported.input / TOKENS_PER_SECOND.input, true)).units,
      };
    },
  };
}

function speechUsage(usage: Usage, { characters }: CostFactors): Usage {
  return { ...usage, media: { audioOutput: usage.output }, units: { name: 'characters', count: characters } };
}

/** Reads the usage of a rerank. Cohere and compatible servers bill a long list of documents as several searches. */
function rerankUsage(response: JsonObject, factors: CostFactors): Usage {
  const meta = objectOf(response.meta);
  const usage = objectOf(response.usage);
  const searches = countOf(objectOf(meta.billed_units).search_units ?? usage.search_units);
  const reported =
    readTokenUsage(response) ?? readTokenUsage({ usage: meta.billed_units }) ?? readTokenUsage({ usage: meta.tokens });
  return { ...(reported ?? inputOnlyUsage(factors)), requests: searches || undefined, statedUsd: statedUsd(usage) };
}

export const PASSTHROUGH_ENDPOINTS = {
  completions: {
    path: '/completions',
    isValidResponse: ({ choices }) => objectsOf(choices).length > 0,
    estimateUsage: ({ inputTokens, outputCap }) => estimatedUsage(inputTokens, outputCap),
    readUsage: (response, { inputTokens }) =>
      readChatUsage(response) ??
      estimatedUsage(
        inputTokens,
        estimateTokens(objectsOf(response.choices).reduce((sum, { text }) => sum + textOf(text).length, 0)),
      ),
  },
  moderations: {
    path: '/moderations',
    isValidResponse: ({ results }) => Array.isArray(results),
    estimateUsage: inputOnlyUsage,
    readUsage: readTokenUsage,
  },
  rerank: {
    path: '/rerank',
    isValidResponse: ({ results, data }) => Array.isArray(results ?? data),
    estimateUsage: inputOnlyUsage,
    readUsage: rerankUsage,
  },
  generations: images('/images/generations'),
  edits: images('/images/edits'),
  variations: images('/images/variations'),
  speech: {
    path: '/audio/speech',
    lastEvent: /^speech\.audio\.done$/,
    nonJsonResponse: 'bytes',
    isValidResponse: () => false,
    estimateUsage: (factors) =>
      speechUsage(
        estimatedUsage(factors.inputTokens, Math.ceil(factors.characters * TOKENS_PER_SPOKEN_CHARACTER)),
        factors,
      ),
    readUsage(response, factors) {
      const reported = readTokenUsage(response);
      return reported && speechUsage(reported, factors);
    },
  },
  transcriptions: transcriptions('/audio/transcriptions'),
  translations: transcriptions('/audio/translations'),
} satisfies Record<string, PassthroughEndpoint>;
