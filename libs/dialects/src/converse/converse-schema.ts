import type { ModelRules } from '@sluice/core';
import { parseTree } from '../json/json-tree';
import { RawJson, writeJson } from '../json/raw-json';
import { claudeToolSchema } from '../neutral/claude-schema';
import type { Tool } from '../neutral/conversation';
import type { Dropped } from '../neutral/dropped';

/** Keywords that Nova does not accept at the root of a tool's schema. */
const NOT_AT_ROOT = ['$schema', 'title', 'description', 'additionalProperties'];

/** Returns a tool's specification. For models other than Claude, the root's description joins the tool's own. */
export function toolSpec(tool: Tool, rules: ModelRules, dropped: Dropped): object {
  const { json, strict } = claudeToolSchema(tool, rules, dropped);
  const spec = { name: tool.name, description: tool.description || undefined, inputSchema: { json }, strict };
  if (rules.family === 'claude' || strict || !NOT_AT_ROOT.some((name) => json.text.includes(`"${name}":`))) return spec;
  const root = parseTree(json.text);
  const notes = ['description', 'additionalProperties'].flatMap((name) => {
    const value = root.get(name);
    return value === undefined ? [] : `The input's ${name}: ${writeJson(value)}`;
  });
  for (const name of NOT_AT_ROOT) if (root.delete(name)) dropped.add(`schema.${name}`);
  const description = [tool.description, ...notes].filter(Boolean).join('\n\n') || undefined;
  return { ...spec, description, inputSchema: { json: new RawJson(writeJson(root)) } };
}
