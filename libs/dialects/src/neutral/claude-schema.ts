import type { ModelRules } from '@sluice/core';
import { parseTree, stringIn, type Tree, type TreeObject } from '../json/json-tree';
import { RawJson, writeJson } from '../json/raw-json';
import type { Tool } from './conversation';
import type { Dropped } from './dropped';
import { modelToolSchema } from './model-schema';
import { withObjectRoot } from './schema';
import { describesObject, isClosed, isFiniteSchema, moveToDescription, subschemas } from './schema-tree';

/** The keywords that Claude's constrained decoding accepts with any value. */
const ACCEPTED = new Set([
  ...['type', 'properties', 'required', 'additionalProperties', 'anyOf', 'allOf', '$ref', '$defs', 'definitions'],
  ...['title', 'description', 'default', '$schema'],
]);
const FORMATS = /^(?:date-time|time|date|duration|email|hostname|uri|ipv4|ipv6|uuid)$/;
/** Lookarounds, backreferences, word boundaries and Unicode classes. */
const COMPLEX_PATTERN = /\(\?<?[=!]|\\[1-9bBkpP]/;
const FALSE = new RawJson('false');

/**
 * Returns true if constrained decoding can express the schema. Recursion rules that out, and so does an object whose
 * keys the model chooses, which `additionalProperties: false` would forbid.
 */
export function isConstrainable(schema: RawJson): boolean {
  const root = parseTree(schema.text);
  const isFreeForm = (node: TreeObject): boolean =>
    node.has('patternProperties') ||
    (describesObject(node) && !isClosed(node) && (node.has('additionalProperties') || !node.has('properties')));
  return !subschemas(root).some(isFreeForm) && (!schema.text.includes('"$ref"') || isFiniteSchema(root));
}

/** Returns a tool's schema for Claude or Converse, and whether the provider should enforce it. */
export function claudeToolSchema(
  { schema, strict }: Tool,
  rules: ModelRules,
  dropped: Dropped,
): { json: RawJson; strict: true | undefined } {
  const root = modelToolSchema(withObjectRoot(schema, dropped), rules, dropped);
  if (strict && rules.structuredOutput === 'native' && isConstrainable(root))
    return { json: forConstrainedDecoding(root, dropped), strict };
  if (strict) dropped.add('strict');
  return { json: root, strict: undefined };
}

/** Reduces a schema to what Claude can enforce. Objects are closed, and other constraints move to descriptions. */
export function forConstrainedDecoding(schema: RawJson, dropped: Dropped): RawJson {
  const root = parseTree(schema.text);
  subschemas(root, (node) => {
    const oneOf = node.get('oneOf');
    if (oneOf !== undefined && !node.has('anyOf')) node.set('anyOf', oneOf).delete('oneOf');
    const refused = [...node].filter(([name, value]) => !isAccepted(node, name, value)).map(([name]) => name);
    moveToDescription(node, refused, dropped);
    if (describesObject(node)) node.set('additionalProperties', FALSE);
  });
  return new RawJson(writeJson(root));
}

function isAccepted(node: TreeObject, keyword: string, value: Tree): boolean {
  switch (keyword) {
    case 'format':
      return FORMATS.test(stringIn(node, keyword) ?? '');
    case 'pattern':
      return !COMPLEX_PATTERN.test(stringIn(node, keyword) ?? '');
    case 'minItems':
      return value instanceof RawJson && Number(value.text) <= 1;
    case 'items':
      return value instanceof Map && !node.has('prefixItems');
    case 'const':
      return value instanceof RawJson;
    case 'enum':
      return Array.isArray(value) && value.every((item) => item instanceof RawJson);
    default:
      return ACCEPTED.has(keyword);
  }
}
