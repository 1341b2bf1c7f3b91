import { objectOf, objectsOf, parseJson, type JsonObject } from '../json/json-value';
import { writeJson } from '../json/raw-json';
import type { Reply } from '../neutral/reply';

/** Gives the client a provider's own record of a search, as signed reasoning, so that the provider gets it back. */
export function keepRecord(reply: Reply, parts: readonly JsonObject[]): void {
  reply.endBlock();
  reply.addSignature({ kind: 'hosted', data: Buffer.from(writeJson(parts)).toString('base64url') });
}

/** Returns Claude's blocks for one search. The record came from the client, so no other block is accepted. */
export function claudeRecord(data = ''): object[] {
  const [use, result] = decode(data);
  return use?.type === 'server_tool_use' && result?.type === 'web_search_tool_result' ? [use, result] : [];
}

/** Returns Gemini's parts for a search. The record came from the client, so no other field is accepted. */
export function geminiRecord(data = ''): object[] {
  return decode(data)
    .filter((part) => Object.keys(objectOf(part.toolCall ?? part.toolResponse)).length > 0)
    .map(({ toolCall, toolResponse, thoughtSignature }) => ({ toolCall, toolResponse, thoughtSignature }));
}

function decode(data: string): JsonObject[] {
  return objectsOf(parseJson(Buffer.from(data, 'base64url').toString()));
}
