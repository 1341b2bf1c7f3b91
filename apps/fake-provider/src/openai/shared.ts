import { isOutOfRange, objectAt, objectsAt, stringAt, type JsonObject } from '../json-fields';
import { ANY_JSON, AUTO, type ToolChoice } from '../prompt';
import { invalid } from '../api-error';

// Validation that Chat Completions and Responses share. Chat Completions nests fields under the name of their type,
// where Responses keeps them flat.

export function checkTemperature({ temperature }: JsonObject): void {
  if (!isOutOfRange(temperature, 0, 2)) return;
  const code = Number(temperature) < 0 ? 'decimal_below_min_value' : 'decimal_above_max_value';
  throw invalid("Invalid 'temperature': expected a value from 0 to 2.", 'temperature', code);
}

export function shortString(value: unknown, path: string, max: number): string {
  const text = stringAt(value, path);
  if (text === '') throw invalid(`Invalid '${path}': empty string.`, path, 'empty_string');
  if (text.length <= max) return text;
  throw invalid(
    `Invalid '${path}': string too long. Expected a string with maximum length ${max}, but got a string with length ${text.length} instead.`,
    path,
    'string_above_max_length',
  );
}

export function toolName(value: unknown, path: string): string {
  const name = shortString(value, path, 64);
  if (/^[\w-]+$/.test(name)) return name;
  throw invalid(`Invalid '${path}': string does not match pattern '^[a-zA-Z0-9_-]+$'.`, path, 'invalid_value');
}

export type Unwrap = (typed: JsonObject, path: string) => JsonObject;

export function readChoice(choice: unknown, unwrap: Unwrap): ToolChoice {
  if (choice == null || choice === 'auto') return AUTO;
  if (choice === 'none') return { mode: 'none' };
  if (choice === 'required') return { mode: 'forced' };
  const typed = objectAt(choice, 'tool_choice');
  const { name, mode, tools } = unwrap(typed, 'tool_choice');
  if (typed.type !== 'allowed_tools') return { mode: 'forced', names: [stringAt(name, 'tool_choice.name')] };
  const names = objectsAt(tools, 'tool_choice.tools').map((tool) => String(unwrap(tool, 'tool_choice.tools').name));
  return { mode: mode === 'required' ? 'forced' : 'auto', names };
}

export function readFormat(format: unknown, path: string, unwrap: Unwrap): unknown {
  if (format == null) return undefined;
  const typed = objectAt(format, path);
  if (typed.type === 'text') return undefined;
  if (typed.type === 'json_object') return ANY_JSON;
  if (typed.type !== 'json_schema') throw invalid(`Invalid value for '${path}.type'.`, `${path}.type`, 'invalid_value');
  const { name, schema } = unwrap(typed, path);
  toolName(name, `${path}.name`);
  return schema ?? ANY_JSON;
}
