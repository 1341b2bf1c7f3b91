import type { Prompt } from './prompt';

export const MISTRAL_ID_LENGTH = 9;

/** True for Mistral's models, under the names that they have at Mistral and on Bedrock. */
export function isMistral(model: string): boolean {
  return /^(?:mistral|ministral|magistral|codestral|devstral|pixtral)-|(?:^|\.)mistral\./.test(model);
}

/** Returns the message with which a Mistral model refuses a call id that is not in its own form, if there is one. */
export function foreignMistralId({ model, turns }: Prompt): string | undefined {
  if (!isMistral(model)) return undefined;
  for (const part of turns.flatMap(({ parts }) => parts)) {
    if (part.kind === 'call' && !/^[a-zA-Z\d]{9}$/.test(part.id)) {
      return `Tool call id was ${part.id} but must be a-z, A-Z, 0-9, with a length of ${MISTRAL_ID_LENGTH}.`;
    }
  }
  return undefined;
}
