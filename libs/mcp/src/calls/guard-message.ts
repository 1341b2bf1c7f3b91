import { isUtf8 } from 'node:buffer';
import { ByteList, invalidRequest } from '@sluice/core';
import { JsonSyntaxError } from '@sluice/dialects';
import type { GuardrailScanner } from '@sluice/guardrails';
import { Json } from '../protocol/json';

/** The members that hold the protocol's own objects. Any other member is read as a whole, with its names. */
const STRUCTURE = new Set(['content', 'contents', 'resource', 'messages', 'inputRequests', 'params', 'result']);
/** Labels and handles, which no person or model wrote and which a redaction would break. */
const LABELS = new Set([
  ...['_meta', 'type', 'mimeType', 'role', 'method', 'resultType', 'requestState', 'progressToken'],
  ...['requestId', 'taskId', 'isError', 'code', 'level', 'mode', 'elicitationId', 'ttlMs', 'cacheScope'],
  ...['progress', 'total', 'size', 'maxTokens'],
]);
const TEXTUAL = /^text\/|json|xml|yaml/i;

/** A value to check, with the place to put it back if it changes. */
interface Slot {
  readonly value: Json;
  readonly replace: (value: Json) => void;
}

/** Runs the input guardrails on what a client sends in a request. Rejects if one blocks it. */
export function guardParams(scanner: GuardrailScanner, params: Json | undefined): Promise<void> {
  const names = ['arguments', 'inputResponses', 'uri', 'argument', 'context'];
  return guard(
    scanner,
    names.flatMap((name) => (params?.get(name) === undefined ? [] : slotAt(params, name))),
  );
}

/** Runs guardrails on the texts in a result, an error, or the parameters of a server's message. */
export function guardBody(scanner: GuardrailScanner, body: Json | undefined): Promise<void> {
  return guard(scanner, body === undefined ? [] : slotsIn(body));
}

async function guard(scanner: GuardrailScanner, slots: readonly Slot[]): Promise<void> {
  if (slots.length === 0) return;
  // Guardrails take every name and value under `arguments` for text, as they do in a model's tool call.
  const body = Json.of({ arguments: { mcp: slots.map(({ value }) => value) } });
  let redacted: ByteList | undefined;
  try {
    redacted = await scanner.json(ByteList.of(body.toBuffer()));
  } catch (error) {
    if (!(error instanceof JsonSyntaxError)) throw error;
    throw invalidRequest('invalid_message', `Guardrails cannot read an MCP message that is ${error.message}.`);
  }
  const [values] = redacted === undefined ? [] : (Json.parse(redacted.join()).get('arguments')?.members.values() ?? []);
  for (const [i, value] of (values?.items ?? []).entries()) slots[i]?.replace(value);
}

function slotsIn(object: Json, depth = 0): Slot[] {
  const mimeType = object.get('mimeType')?.string;
  // The `content` of a form that a person has filled in may have fields with any name, such as `code`.
  const isForm = object.get('action') !== undefined;
  return [...object.members].flatMap(([name, value]): Slot | Slot[] => {
    if (LABELS.has(name) && value.type !== 'array' && (value.type !== 'object' || name === '_meta')) return [];
    if (value.type === 'string' && (name === 'blob' || (name === 'data' && mimeType !== undefined)))
      return fileSlot(object, name, mimeType);
    const inner =
      name === 'inputRequests' ? [...value.members.values()] : value.type === 'array' ? value.items : [value];
    const isStructure = STRUCTURE.has(name) && !isForm && depth < 8 && inner.every(({ type }) => type === 'object');
    return isStructure ? inner.flatMap((item) => slotsIn(item, depth + 1)) : slotAt(object, name);
  });
}

function slotAt(object: Json, name: string): Slot {
  return { value: object.get(name) as Json, replace: (value) => object.set(name, value) };
}

/** A text file in base64 is read as text. Pictures and other binary data are not read. */
function fileSlot(object: Json, name: string, mimeType = 'text/plain'): Slot[] {
  const bytes = TEXTUAL.test(mimeType) ? Buffer.from(object.get(name)?.string ?? '', 'base64') : undefined;
  if (bytes === undefined || !isUtf8(bytes)) return [];
  return [
    {
      value: Json.of(bytes.toString()),
      replace: ({ string = '' }) => object.set(name, Buffer.from(string).toString('base64')),
    },
  ];
}
