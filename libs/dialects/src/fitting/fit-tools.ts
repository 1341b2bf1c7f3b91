import type { ModelRules } from '@sluice/core';
import { itemsIn, memberOf, stringIn, type Tree, type TreeObject } from '../json/json-tree';
import type { Fitting } from './fitting';

/** The keywords whose value is a schema or a list of schemas, and those whose value maps names to schemas. */
const SUBSCHEMAS = ['items', 'prefixItems', 'additionalProperties', 'propertyNames', 'anyOf', 'oneOf', 'allOf', 'not'];
const SCHEMA_MAPS = ['properties', 'patternProperties', '$defs', 'definitions'];

/** Matches `\p{` or `\P{` whose backslash is not itself escaped. */
const UNICODE_PROPERTY = /(?<!\\)(?:\\\\)*\\[pP]\{/;

/** Removes the patterns that OpenAI cannot compile from tool schemas, and gives each object schema `properties`. */
export function fitToolSchemas(fitting: Fitting, { openaiFields }: ModelRules): void {
  if (!openaiFields || !fitting.body.hints.hasLooseSchema) return;
  const tools = [...itemsIn(fitting.tree, 'tools'), ...itemsIn(fitting.tree, 'functions')];
  for (const tool of tools.concat(tools.flatMap((namespace) => itemsIn(namespace, 'tools'))))
    fitSchema(fitting, memberOf(memberOf(tool, 'function') ?? tool, 'parameters'));
}

/** The recursion is bounded by the depth limit of the scan. */
function fitSchema(fitting: Fitting, schema: Tree | undefined): void {
  if (Array.isArray(schema)) for (const item of schema) fitSchema(fitting, item);
  if (!(schema instanceof Map)) return;
  if (UNICODE_PROPERTY.test(stringIn(schema, 'pattern') ?? '')) {
    schema.delete('pattern');
    fitting.changed('tools.pattern');
  }
  if (stringIn(schema, 'type') === 'object' && !schema.has('properties')) {
    schema.set('properties', new Map());
    fitting.changed('tools.properties');
  }
  for (const keyword of SUBSCHEMAS) fitSchema(fitting, schema.get(keyword));
  for (const keyword of SCHEMA_MAPS) {
    const members = schema.get(keyword);
    if (members instanceof Map) for (const member of members.values()) fitSchema(fitting, member);
  }
}

/** Gives Responses-style tools and `tool_choice`, which Cursor sends on the Chat route, their Chat form. */
export function nestFlatTools(fitting: Fitting): void {
  if (!fitting.body.hints.hasFlatTool) return;
  const nestTool = (tool: Tree | undefined, reported: string): void => {
    const type = stringIn(tool, 'type');
    if (!(tool instanceof Map) || (type !== 'function' && type !== 'custom') || !tool.has('name') || tool.has(type))
      return;
    const format = tool.get('format');
    if (stringIn(format, 'type') === 'grammar' && !memberOf(format, 'grammar')) nest(format as TreeObject, 'grammar');
    nest(tool, type);
    fitting.changed(reported);
  };
  for (const tool of itemsIn(fitting.tree, 'tools')) nestTool(tool, 'tools.shape');
  const choice = fitting.tree.get('tool_choice');
  nestTool(choice, 'tool_choice.shape');
  if (stringIn(choice, 'type') !== 'allowed_tools' || memberOf(choice, 'tools') === undefined) return;
  for (const tool of itemsIn(choice, 'tools')) nestTool(tool, 'tool_choice.shape');
  nest(choice as TreeObject, 'allowed_tools');
  fitting.changed('tool_choice.shape');
}

/** Moves an object's own settings into its new member `name`. */
function nest(object: TreeObject, name: string): void {
  const inner = new Map([...object].filter(([key]) => key !== 'type' && key !== 'cache_control'));
  for (const key of inner.keys()) object.delete(key);
  object.set(name, inner);
}
