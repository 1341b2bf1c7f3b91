import { parseObject } from '../json/json-value';
import { RawJson } from '../json/raw-json';
import type { Tool } from './conversation';

const SCHEMA = new RawJson(
  '{"type":"object","properties":{"input":{"type":"string","description":"The whole input, as plain text."}},"required":["input"],"additionalProperties":false}',
);

export interface Grammar {
  readonly syntax: string | undefined;
  readonly definition: string | undefined;
}

/** Represents a tool that takes free text as a function of one string. A grammar can only be put in the description. */
export function customTool(name: string, description: string | undefined, grammar: Grammar | undefined): Tool {
  const rule = grammar?.definition && `"input" must follow this ${grammar.syntax} grammar:\n${grammar.definition}`;
  return { name, description: [description, rule].filter(Boolean).join('\n\n') || undefined, schema: SCHEMA };
}

export function wrapInput(input: string): string {
  return JSON.stringify({ input });
}

/**
 * Extracts a custom tool's input. Arguments of any other shape are returned unchanged, so that the tool rejects them
 * with an error that the model will see.
 */
export function unwrapInput(args: string): string {
  const input = parseObject(args)?.input;
  return typeof input === 'string' ? input : args;
}
