import { GatewayError, invalidRequest } from '@sluice/core';
import { itemsIn, memberOf, stringIn, type Tree, type TreeObject } from '../json/json-tree';
import { RawJson, writeJson } from '../json/raw-json';
import { GOOGLE_API } from './part-writer';

/** The top-level fields that are normalized. Any other is left for the provider or the translation to judge. */
const REQUEST_FIELDS = new Set([
  ...['contents', 'systemInstruction', 'generationConfig', 'tools', 'toolConfig', 'cachedContent', 'serviceTier'],
  ...['generateContentRequest', 'requests', 'content', 'taskType', 'outputDimensionality', 'embedContentConfig'],
  'outputConfig',
]);
/** The fields whose members the client names. */
const FREE_FORM = new Set([
  ...['args', 'response', 'parameters', 'parametersJsonSchema', 'responseSchema', 'responseJsonSchema', 'schema'],
  ...['labels', 'partMetadata', 'headers', 'customConfigs'],
]);
/** Google takes a single object in place of each of these lists. */
const LISTS = new Set(['contents', 'parts', 'tools', 'functionDeclarations', 'requests']);
/** The fields that name something stored in the gateway's own Google account. */
const STORED = new Set(['cachedContent', 'fileSearch', 'retrieval', 'gcsUri', 'gcsDestination']);

/**
 * Google accepts each field in camel case or snake case. This gives every field its camel-case name, so that no
 * spelling hides a text, a token cap or a stored object from the gateway.
 */
export function normalizeRequest(body: TreeObject): TreeObject {
  const request = normalizeObject(body, (name) => REQUEST_FIELDS.has(name));
  // The SDKs send an empty object, which would keep a target's default from applying.
  const config = request.get('generationConfig');
  if (config instanceof Map && config.size === 0) request.delete('generationConfig');
  // The Gemini API takes a content without a role for the user's, and Vertex refuses it.
  for (const content of itemsIn(memberOf(request, 'generateContentRequest') ?? request, 'contents'))
    if (content instanceof Map && (!content.has('role') || stringIn(content, 'role') === ''))
      content.set('role', RawJson.of('user'));
  return request;
}

/** A token count has its prompt either at the top level or, in its place, in `generateContentRequest`. */
export function normalizeCount(body: TreeObject): TreeObject {
  const request = normalizeRequest(body);
  const inner = memberOf(request, 'generateContentRequest');
  return inner instanceof Map ? inner : request;
}

function normalizeObject(object: TreeObject, isKnown: (name: string) => boolean = () => true): TreeObject {
  const result: TreeObject = new Map();
  for (const [given, value] of object) {
    const camel = given.replace(/_([a-z])/g, (_, letter: string) => letter.toUpperCase());
    const name = isKnown(camel) ? camel : given;
    if (result.has(name)) throw invalidRequest('ambiguous_field', `The field "${name.slice(0, 64)}" appears twice.`);
    if (!isKnown(camel) || FREE_FORM.has(name)) result.set(name, value);
    else if (!(value instanceof RawJson && value.text === 'null')) {
      if (STORED.has(name) || (name === 'fileUri' && !isPublicUrl(stringIn(object, given)))) throw notOwned(name);
      if (name === 'streamFunctionCallArguments' && writeJson(value) !== 'false') throw partialCalls();
      result.set(name, normalizeValue(LISTS.has(name) && value instanceof Map ? [value] : value));
    }
  }
  return result;
}

function normalizeValue(value: Tree): Tree {
  if (Array.isArray(value)) return value.map(normalizeValue);
  return value instanceof Map ? normalizeObject(value) : value;
}

/** Parsers disagree about backslashes, escapes and user names in a host, so the host must be spelled plainly. */
function isPublicUrl(uri = ''): boolean {
  const host = /^https?:\/\/([a-z\d.-]+)(?::\d+)?(?:[/?#]|$)/i.exec(uri)?.[1];
  return host !== undefined && !GOOGLE_API.test(host.toLowerCase());
}

function partialCalls(): GatewayError {
  const message = 'Sluice does not accept "streamFunctionCallArguments", since guardrails must see arguments whole.';
  return invalidRequest('unsupported_request', message, 'streamFunctionCallArguments');
}

/** No client can store such an object through the gateway, so none of them belongs to a tenant. */
function notOwned(param: string): GatewayError {
  const message = `"${param}" names something in the gateway's own Google account, which no key owns. Send the content inline.`;
  return new GatewayError({ kind: 'request', status: 404, code: 'file_not_found', message, param });
}
