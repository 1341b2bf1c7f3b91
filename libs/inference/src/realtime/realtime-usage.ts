import { NO_USAGE, type Usage } from '@sluice/core';
import { countOf, objectOf } from '@sluice/dialects';

/** Reads the usage of `response.done`, whose counts of audio and images include those that were cached. */
export function readResponseUsage(value: unknown): Usage | undefined {
  const usage = objectOf(value);
  if (typeof usage.input_tokens !== 'number' || typeof usage.output_tokens !== 'number') return undefined;
  const input = objectOf(usage.input_token_details);
  const cached = objectOf(input.cached_tokens_details);
  const cacheRead = Math.min(countOf(input.cached_tokens), countOf(usage.input_tokens));
  const [audioCacheRead, imageCacheRead] = [countOf(cached.audio_tokens), countOf(cached.image_tokens)];
  return {
    ...NO_USAGE,
    input: countOf(usage.input_tokens) - cacheRead,
    cacheRead,
    output: countOf(usage.output_tokens),
    media: {
      audioInput: Math.max(countOf(input.audio_tokens) - audioCacheRead, 0),
      imageInput: Math.max(countOf(input.image_tokens) - imageCacheRead, 0),
      audioCacheRead,
      imageCacheRead,
      audioOutput: countOf(objectOf(usage.output_token_details).audio_tokens),
    },
  };
}

/** Reads the usage of an input transcription, which is in tokens or in seconds, depending on the model. */
export function readTranscriptionUsage(value: unknown): Usage | undefined {
  const usage = objectOf(value);
  if (typeof usage.seconds === 'number' && usage.seconds >= 0)
    return { ...NO_USAGE, units: { name: 'seconds', count: usage.seconds } };
  const details = usage.input_token_details ?? { audio_tokens: usage.input_tokens };
  return readResponseUsage({ ...usage, input_token_details: details });
}
