import { invalidRequest } from '@sluice/core';

const MAX_MODEL_LENGTH = 256;

/** Validates a model name, which is copied into headers, logs and (through a wildcard) a provider's URL. */
export function checkModelName(name: string): string {
  if (name === '') throw invalidRequest('invalid_value', '"model" is empty.', 'model');
  if (name.length > MAX_MODEL_LENGTH) {
    throw invalidRequest(
      'invalid_value',
      `"model" is longer than the limit of ${MAX_MODEL_LENGTH} characters.`,
      'model',
    );
  }
  if (/[\p{Cc}\p{Cs}]/u.test(name)) {
    throw invalidRequest('invalid_value', '"model" contains a control character or an unpaired surrogate.', 'model');
  }
  return name;
}

/** Returns a model's name as the Gemini API wants it in a body, whether or not the config has the prefix. */
export function googleModelName(model: string): string {
  return `models/${model.replace(/^models\//, '')}`;
}
