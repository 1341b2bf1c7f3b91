import { invalid } from '../api-error';
import { objectAt, positiveInteger, stringAt, type JsonObject } from '../json-fields';
import type { Tool } from '../prompt';
import { SEARCH_TOOL } from '../web-search';

interface BuiltInTool {
  readonly name: string;
  /** The arguments of a call, unless the script gives others. */
  readonly input: object;
  readonly beta?: string;
}

const VIEW = { command: 'view', path: '/fake' };
const BASH = { name: 'bash', input: { command: 'true' } };
const COMPUTER = { name: 'computer', input: { action: 'screenshot' } };

/** The tools that Anthropic defines and the client runs. */
const BUILT_IN_TOOLS = new Map<unknown, BuiltInTool>([
  ['bash_20241022', { ...BASH, beta: 'computer-use-2024-10-22' }],
  ['bash_20250124', BASH],
  ['computer_20241022', { ...COMPUTER, beta: 'computer-use-2024-10-22' }],
  ['computer_20250124', { ...COMPUTER, beta: 'computer-use-2025-01-24' }],
  ['computer_20251124', { ...COMPUTER, beta: 'computer-use-2025-11-24' }],
  ['memory_20250818', { name: 'memory', input: { command: 'view', path: '/memories' } }],
  ['text_editor_20241022', { name: 'str_replace_editor', input: VIEW, beta: 'computer-use-2024-10-22' }],
  ['text_editor_20250124', { name: 'str_replace_editor', input: VIEW }],
  ['text_editor_20250429', { name: 'str_replace_based_edit_tool', input: VIEW }],
  ['text_editor_20250728', { name: 'str_replace_based_edit_tool', input: VIEW }],
]);

export function isSearchTool({ type }: JsonObject): boolean {
  return typeof type === 'string' && type.startsWith('web_search_');
}

/** Reads one tool definition, and returns the tool if the client runs it. */
export function readTool(tool: JsonObject, i: number, betas: readonly string[]): Tool[] {
  const builtIn = BUILT_IN_TOOLS.get(tool.type);
  if (builtIn !== undefined) return [readBuiltInTool(tool, i, builtIn, betas)];
  if (isSearchTool(tool)) checkSearchTool(tool, `tools.${i}.${String(tool.type)}`);
  if (/_\d{8}$|toolset/.test(String(tool.type))) return [];
  const path = `tools.${i}.custom`;
  const name = stringAt(tool.name, `${path}.name`);
  if (!/^[\w-]{1,128}$/.test(name)) throw invalid(`${path}.name: String should match pattern '^[a-zA-Z0-9_-]{1,128}$'`);
  const schema = objectAt(tool.input_schema, `${path}.input_schema`);
  if (schema.type !== 'object') throw invalid(`${path}.input_schema.type: Input should be 'object'`);
  return [{ name, schema }];
}

export function unknownToolType({ type }: JsonObject, i: number): string {
  return `tools.${i}: Input tag '${String(type)}' found using 'type' does not match any of the expected tags`;
}

function readBuiltInTool(tool: JsonObject, i: number, builtIn: BuiltInTool, betas: readonly string[]): Tool {
  const { name, input, beta } = builtIn;
  const path = `tools.${i}.${String(tool.type)}`;
  if (beta !== undefined && !betas.includes(beta)) throw invalid(unknownToolType(tool, i));
  if (tool.name !== name) throw invalid(`${path}.name: Input should be '${name}'`);
  if (tool.input_schema != null) throw invalid(`${path}.input_schema: Extra inputs are not permitted`);
  for (const field of name === 'computer' ? ['display_width_px', 'display_height_px'] : []) {
    if (tool[field] == null) throw invalid(`${path}.${field}: Field required`);
  }
  return { name, schema: { const: input } };
}

function checkSearchTool(tool: JsonObject, path: string): void {
  if (tool.name !== SEARCH_TOOL) throw invalid(`${path}.name: Input should be '${SEARCH_TOOL}'`);
  positiveInteger(tool, 'max_uses', 1e9);
  if (tool.allowed_domains != null && tool.blocked_domains != null) {
    throw invalid(`${path}: Cannot specify both allowed_domains and blocked_domains.`);
  }
}
