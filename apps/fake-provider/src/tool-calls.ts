import { isJsonObject, tryParseJson } from './json-fields';
import type { Prompt, Tool } from './prompt';
import { invalid } from './api-error';
import { instanceOf } from './schema';
import type { Script } from './script';

/** Returns the tools to call, in order. `hasToolResults` is true if the latest user turn carries tool results. */
export function toolsToCall(
  { tools, choice, parallel }: Prompt,
  script: Script,
  hasToolResults: boolean,
): readonly Tool[] {
  const forced = choice.mode === 'forced';
  const asked = hasToolResults ? 0 : (script.calls ?? (script.tool === undefined ? 0 : 1));
  const count = Math.min(Math.max(asked, forced ? 1 : 0), parallel ? Infinity : 1);
  if (choice.mode === 'none' || count === 0) return [];
  const { names } = choice;
  const allowed = names === undefined ? tools : tools.filter(({ name }) => names.includes(name));
  if (allowed.length === 0) {
    if (!forced) return [];
    const wanted = names === undefined ? 'a tool' : `'${names.join("', '")}'`;
    throw invalid(`The tool choice needs ${wanted}, which is not among the tools provided.`, 'tool_choice');
  }
  const named = script.tool === undefined ? undefined : findTool(allowed, script.tool);
  if (script.tool !== undefined && named === undefined && names === undefined) {
    throw invalid(`The script's tool "${script.tool}" is not among: ${tools.map(({ name }) => name).join(', ')}.`);
  }
  return Array.from({ length: count }, (_, i) => named ?? (allowed[i % allowed.length] as Tool));
}

export function argumentsFor(tool: Tool, script: Script): string {
  const given = script.args === undefined ? undefined : Buffer.from(script.args, 'base64url').toString();
  if (tool.freeText === true) {
    const value = tryParseJson(given ?? '"fake"');
    return typeof value === 'string' ? value : (given ?? '');
  }
  if (given !== undefined) return given;
  const value = instanceOf(tool.schema);
  return JSON.stringify(isJsonObject(value) ? value : {});
}

function findTool(tools: readonly Tool[], wanted: string): Tool | undefined {
  return tools.find(({ name }) => name === wanted) ?? tools.find(({ name }) => name.endsWith(wanted));
}

export function repeatedName(tools: readonly Tool[]): string | undefined {
  const seen = new Set<string>();
  return tools.find(({ name }) => seen.size === seen.add(name).size)?.name;
}
