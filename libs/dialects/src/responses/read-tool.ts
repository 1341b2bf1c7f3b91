import type { Input } from '../json/json-input';
import { RawJson } from '../json/raw-json';
import { isBuiltInType, readBuiltInTool } from '../messages/built-in-tools';
import type { Conversation } from '../neutral/conversation';
import { customTool } from '../neutral/custom-tool';
import { isSearchType, readWebSearch } from '../search/web-search';

export const TOOL_SEARCH = { name: 'tool_search', kind: 'search' } as const;
export const LOCAL_SHELL = { name: 'local_shell', kind: 'shell' } as const;

const SHELL_SCHEMA = RawJson.of({
  type: 'object',
  properties: {
    command: { type: 'array', items: { type: 'string' }, description: 'The program and its arguments.' },
    working_directory: { type: 'string' },
    timeout_ms: { type: 'integer' },
  },
  required: ['command'],
});

/** Tools that run in the client, and that only OpenAI's models know how to call. */
const BUILT_IN = /^(?:shell|apply_patch|computer)/;

/**
 * A namespace's description is copied to each of its tools if it is no longer than this, and otherwise only to the
 * first.
 */
const SHORT_DESCRIPTION = 500;

interface Namespace {
  readonly name: string;
  readonly description: string | undefined;
}

export function toolName(named: Input, { toolNames }: Conversation): string {
  return toolNames.portable({ name: named.requiredString('name'), namespace: named.string('namespace') });
}

/** Offers a tool, or all the tools in a namespace, and returns their names. */
export function readTool(tool: Input, conversation: Conversation): string[] {
  if (tool.requiredString('type') !== 'namespace') return offer(tool, conversation);
  const name = tool.requiredString('name');
  const description = tool.string('description');
  const repeated = (description?.length ?? 0) <= SHORT_DESCRIPTION ? description : undefined;
  return tool
    .list('tools')
    .flatMap((inner, i) => offer(inner, conversation, { name, description: i === 0 ? description : repeated }));
}

function offer(tool: Input, conversation: Conversation, namespace?: Namespace): string[] {
  const { toolNames } = conversation;
  const type = tool.requiredString('type');
  const description = [namespace?.description, tool.string('description')].filter(Boolean).join('\n\n') || undefined;
  const isDeferred = tool.boolean('defer_loading');
  let name: string;
  if (type === 'function') {
    name = toolNames.portable({ name: tool.requiredString('name'), namespace: namespace?.name });
    conversation.offer(
      { name, description, schema: tool.raw('parameters'), strict: tool.boolean('strict') },
      isDeferred,
    );
  } else if (type === 'custom') {
    name = toolNames.portable({ name: tool.requiredString('name'), namespace: namespace?.name, kind: type });
    const format = tool.object('format');
    const grammar = format && { syntax: format.string('syntax'), definition: format.string('definition') };
    conversation.offer(customTool(name, description, grammar), isDeferred);
  } else if (type === 'tool_search' && tool.string('execution') === 'client') {
    name = toolNames.portable(TOOL_SEARCH);
    conversation.offer({ name, description, schema: tool.raw('parameters') });
  } else if (type === 'local_shell') {
    name = toolNames.portable(LOCAL_SHELL);
    conversation.offer({ name, description: "Runs a command on the user's machine.", schema: SHELL_SCHEMA });
  } else if (isBuiltInType(type)) {
    name = readBuiltInTool(tool, conversation);
  } else if (isSearchType(type)) {
    conversation.search ??= readWebSearch(tool, `tools.${type}`);
    return [];
  } else {
    if (BUILT_IN.test(type) || tool.has('name')) throw tool.untranslatable('type');
    conversation.dropped.add(`tools.${type}`);
    return [];
  }
  return [name];
}
