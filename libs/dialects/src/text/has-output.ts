import { isLabel } from '../chat/chat-choice';
import { objectOf, objectsOf, parseObject, textOf, type JsonObject } from '../json/json-value';

/** Matches the names of fields, and the types of blocks and events, that hold reasoning. */
const REASONING = /reasoning|thinking|signature/;

/**
 * Returns false for a response, in any client dialect, that has nothing but white space and reasoning. A response that
 * is not generated text, such as embeddings, always has output.
 */
export function hasOutput(response: string, isStream: boolean): boolean {
  if (!isStream) {
    const body = parseObject(response) ?? {};
    if (objectOf(body.promptFeedback).blockReason) return false;
    const { content } = objectOf(objectOf(body.output).message);
    if (Array.isArray(content))
      return objectsOf(content).some(
        (block) => isFilled(block.text) || !('text' in block || 'reasoningContent' in block),
      );
    return ![body.choices, body.content, body.output, body.candidates].some(Array.isArray) || holdsOutput(body);
  }
  for (const [, data = ''] of response.matchAll(/^data:([^\n]*)/gm))
    if (holdsOutput(parseObject(data) ?? {})) return true;
  return false;
}

function holdsOutput(event: JsonObject): boolean {
  const { choices, content, output, content_block, item, delta, response } = event;
  if (Array.isArray(event.candidates))
    return objectsOf(event.candidates).some((candidate) =>
      objectsOf(objectOf(candidate.content).parts).some(partHasOutput),
    );
  if (Array.isArray(choices))
    return objectsOf(choices).some(
      (choice) => isFilled(choice.text) || messageHasOutput(choice.message ?? choice.delta),
    );
  if (objectOf(event.start).toolUse !== undefined) return true;
  if (typeof delta === 'string') return !REASONING.test(textOf(event.type)) && isFilled(delta);
  const blocks = [content, output, objectOf(response).output, [content_block, item]].flatMap(objectsOf);
  return isFilled(objectOf(delta).text) || blocks.some(blockHasOutput);
}

function messageHasOutput(message: unknown): boolean {
  return Object.entries(objectOf(message)).some(([name, value]) => {
    if (isLabel(name) || REASONING.test(name)) return false;
    if (name === 'content' && Array.isArray(value)) return objectsOf(value).some(blockHasOutput);
    return (
      isFilled(value) ||
      (/^(?:tool_calls|function_call|audio|images)$/.test(name) && Object.keys(value ?? {}).length > 0)
    );
  });
}

function partHasOutput({ thought, text, functionCall, inlineData }: JsonObject): boolean {
  return thought !== true && (isFilled(text) || (functionCall ?? inlineData) !== undefined);
}

function blockHasOutput(block: JsonObject): boolean {
  const type = textOf(block.type);
  if (type === 'message') return objectsOf(block.content).some((part) => isFilled(part.text) || isFilled(part.refusal));
  return type === 'text' ? isFilled(block.text) : !REASONING.test(type);
}

function isFilled(text: unknown): boolean {
  return /\S/.test(textOf(text));
}
