import type { ModelRules } from '@sluice/core';
import { itemsIn, memberOf, stringIn, type Tree, type TreeObject } from '../json/json-tree';
import { RawJson, writeJson } from '../json/raw-json';
import { Dropped } from '../neutral/dropped';
import { modelToolSchema } from '../neutral/model-schema';
import { openaiSchema } from '../neutral/openai-schema';
import { withObjectRoot } from '../neutral/schema';
import { COMBINATORS } from '../neutral/schema-tree';
import type { Fitting } from './fitting';

/** Fits tool and output schemas with the functions that a translation uses, but only where the target would refuse. */
export function fitToolSchemas(fitting: Fitting, rules: ModelRules): void {
  const { hints } = fitting.body;
  const { toolSchemas, family } = rules;
  const isLoose = rules.openaiFields && hints.hasLooseSchema;
  const mayBeRefused =
    isLoose ||
    (toolSchemas === 'object-root' ? hints.hasComposedRoot : toolSchemas !== 'any' && hints.hasComposedSchema) ||
    (family === 'claude' && hints.hasUnusualProperty);
  if (!mayBeRefused) return;
  const { tree } = fitting;
  const forOpenai = (schema: RawJson, dropped: Dropped): RawJson =>
    isLoose ? openaiSchema(schema, rules, dropped) : schema;
  // Codex also lists tools in input items, and groups tools in namespaces.
  const listed = [tree, ...itemsIn(tree, 'input')].flatMap((holder) => itemsIn(holder, 'tools'));
  for (const tool of [
    ...listed,
    ...listed.flatMap((group) => itemsIn(group, 'tools')),
    ...itemsIn(tree, 'functions'),
  ]) {
    const definition = memberOf(tool, 'function') ?? tool;
    const name = memberOf(definition, 'input_schema') ? 'input_schema' : 'parameters';
    const root = memberOf(definition, name);
    const isComposed = toolSchemas !== 'any' && ['$ref', ...COMBINATORS].some((keyword) => memberOf(root, keyword));
    const isChanged = fitSchema(fitting, definition, name, (schema, dropped) =>
      forOpenai(modelToolSchema(isComposed ? withObjectRoot(schema, dropped) : schema, rules, dropped), dropped),
    );
    // Claude cannot enforce a schema in its rewritten form.
    if (isChanged && family === 'claude' && (definition as TreeObject).delete('strict')) fitting.changed('strict');
  }
  fitSchema(fitting, memberOf(tree.get('response_format'), 'json_schema'), 'schema', forOpenai);
  fitSchema(fitting, memberOf(tree.get('text'), 'format'), 'schema', forOpenai);
}

/** Rewrites the schema that is the member `name` of `holder`. Returns true if the schema changed. */
function fitSchema(
  fitting: Fitting,
  holder: Tree | undefined,
  name: string,
  rewrite: (schema: RawJson, dropped: Dropped) => RawJson,
): boolean {
  const given = memberOf(holder, name);
  if (!(given instanceof Map)) return false;
  const schema = new RawJson(writeJson(given));
  const dropped = new Dropped();
  const fitted = rewrite(schema, dropped);
  if (fitted.text === schema.text) return false;
  (holder as TreeObject).set(name, fitted);
  for (const change of (dropped.header ?? 'schema').split(', ')) fitting.changed(change);
  return true;
}

/** Gives Responses-style tools and `tool_choice`, which Cursor sends on the Chat route, their Chat form. */
export function nestFlatTools(fitting: Fitting): void {
  const { hasFlatTool, hasAnthropicShape } = fitting.body.hints;
  if (!hasFlatTool && !hasAnthropicShape) return;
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
  if (stringIn(choice, 'type') === 'tool') (choice as TreeObject).set('type', RawJson.of('function'));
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
