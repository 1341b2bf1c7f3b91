import type { JsonObject } from '../json-fields';

interface Tool {
  readonly description: string;
  /** The type of each argument. All are required. */
  readonly takes: Readonly<Record<string, 'string' | 'number'>>;
  readonly run: (args: JsonObject) => JsonObject;
}

const TOOLS: ReadonlyMap<string, Tool> = new Map<string, Tool>([
  [
    'echo',
    {
      description: 'Returns the text that it is given.',
      takes: { text: 'string' },
      run: ({ text }) => ok(text as string),
    },
  ],
  [
    'add',
    {
      description: 'Adds two numbers.',
      takes: { a: 'number', b: 'number' },
      run: ({ a, b }) => ok(`${(a as number) + (b as number)}`),
    },
  ],
  [
    'fail',
    { description: 'Always reports an error.', takes: {}, run: () => failed('The tool failed, as it always does.') },
  ],
]);

export const TOOL_LIST = [...TOOLS].map(([name, { description, takes }]) => ({
  name,
  description,
  inputSchema: {
    type: 'object',
    properties: Object.fromEntries(Object.entries(takes).map(([argument, type]) => [argument, { type }])),
    required: Object.keys(takes),
  },
  annotations: { readOnlyHint: true, openWorldHint: false },
}));

/** Returns the result of a call, or `undefined` if there is no such tool. A wrong argument is the tool's own error. */
export function callTool(name: string, args: JsonObject): JsonObject | undefined {
  const tool = TOOLS.get(name);
  if (tool === undefined) return undefined;
  for (const [argument, type] of Object.entries(tool.takes))
    if (typeof args[argument] !== type) return failed(`"${argument}" must be a ${type}.`);
  return tool.run(args);
}

function ok(text: string): JsonObject {
  return { content: [{ type: 'text', text }] };
}

function failed(text: string): JsonObject {
  return { ...ok(text), isError: true };
}
