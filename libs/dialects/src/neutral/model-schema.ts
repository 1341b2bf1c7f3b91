import type { ModelRules } from '@sluice/core';
import { parseTree, stringIn } from '../json/json-tree';
import { RawJson, writeJson } from '../json/raw-json';
import type { Dropped } from './dropped';
import { withPlainReferences, withoutReferences } from './schema-references';
import { membersOf } from './schema-tree';

const CLAUDE_NAME = /^[\w.-]{1,64}$/;
const MAYBE_OTHER_NAME = /[{,]"(?![\w.-]{1,64}":|\$defs":)[^"]*":\{/;

/** Applies the limits that a model sets on a tool's schema in every dialect. */
export function modelToolSchema(schema: RawJson, { family, toolSchemas }: ModelRules, dropped: Dropped): RawJson {
  if (toolSchemas === 'plain-references') return withPlainReferences(schema, dropped);
  if (toolSchemas === 'no-references') return withoutReferences(schema);
  return family === 'claude' ? withClaudeNames(schema, dropped) : schema;
}

/**
 * Moves each parameter whose name Claude refuses to `patternProperties`. The schema means the same and the parameter
 * keeps its name, so calls need no rewriting.
 */
function withClaudeNames(schema: RawJson, dropped: Dropped): RawJson {
  if (!MAYBE_OTHER_NAME.test(schema.text)) return schema;
  const root = parseTree(schema.text);
  const properties = [...membersOf(root.get('properties'))];
  const refused = properties.filter(([name]) => !CLAUDE_NAME.test(name));
  if (refused.length === 0) return schema;
  const patterns = new Map(membersOf(root.get('patternProperties')));
  for (const [name, value] of refused) patterns.set(`^${name.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')}$`, value);
  const note = `These parameters are described in patternProperties: ${JSON.stringify(refused.map(([name]) => name))}`;
  root
    .set('properties', new Map(properties.filter(([name]) => CLAUDE_NAME.test(name))))
    .set('patternProperties', patterns)
    .set('description', RawJson.of([stringIn(root, 'description'), note].filter(Boolean).join('\n\n')));
  dropped.add('schema.properties');
  return new RawJson(writeJson(root));
}
