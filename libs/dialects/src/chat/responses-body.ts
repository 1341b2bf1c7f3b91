import { objectsOf, type JsonObject } from '../json/json-value';

/**
 * Returns a Responses body that was sent on the Chat route, or `undefined` if the body is a Chat conversation. The
 * gateway adds system prompts and token caps under Chat's names, so those are moved to the fields that Responses has.
 */
export function asResponsesBody(body: JsonObject): JsonObject | undefined {
  const { messages, max_tokens, max_completion_tokens, ...rest } = body;
  const added = objectsOf(messages);
  if (added.some(({ role }) => role !== 'system' && role !== 'developer')) return undefined;
  // The operator's system prompt goes before the client's own.
  if (added.length > 0 && typeof rest.instructions === 'string' && rest.instructions !== '') {
    const instructions = { role: 'system', content: rest.instructions };
    return asResponsesBody({ ...body, messages: [...added, instructions], instructions: undefined });
  }
  const items: unknown[] = Array.isArray(rest.input) ? rest.input : [{ role: 'user', content: rest.input }];
  const caps = [max_tokens, max_completion_tokens, rest.max_output_tokens].map(Number).filter((cap) => cap > 0);
  return { ...rest, input: [...added, ...items], ...(caps.length > 0 && { max_output_tokens: Math.min(...caps) }) };
}
