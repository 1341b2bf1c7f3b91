import { unsupportedByTarget, type ModelRules } from '@sluice/core';
import type { Fitting } from '../fitting/fitting';
import { removeBlocks } from '../fitting/remove-blocks';
import { itemsIn, memberOf, stringIn, treeOf, type Tree } from '../json/json-tree';
import { objectOf, objectsOf, textOf, type JsonObject } from '../json/json-value';
import { betasOfTool } from '../messages/built-in-tools';
import { removeCacheScopes } from '../messages/cloud-claude';
import { reminderText } from '../neutral/arrange';
import { removeSearches } from '../search/search-blocks';

/** The tools that Anthropic runs and Bedrock does not, and the blocks that record their work. */
const ABSENT_TOOL = /^(?:web_search|web_fetch|code_execution|advisor|mcp_toolset)/;
const ABSENT_BLOCK = /^(?:server_tool_use|mcp_tool_use|mcp_tool_listing|fallback)$|._tool_result$/;

/** The betas that Bedrock accepts. Bedrock's refusal of any other does not name it, so the list cannot be learned. */
const BETAS =
  /^(?:claude-code|compact|computer-use|context-1m|context-management|effort|fine-grained-tool-streaming|interleaved-thinking|output-128k|structured-outputs|token-efficient-tools-2025|tool-examples|tool-search-tool)-/;

/** Returns true if a Messages request has a tool that Bedrock supports and Converse cannot carry. */
export function needsInvoke({ tools }: JsonObject): boolean {
  return objectsOf(tools).some(({ type }) => (type ?? 'custom') !== 'custom' && !ABSENT_TOOL.test(textOf(type)));
}

/** Returns the names, without their dates, of the betas in a header that Bedrock would refuse. */
export function betasRefusedByBedrock(header: string, { boundThinking }: ModelRules): string[] {
  return header
    .split(',')
    .map((beta) => beta.trim())
    .filter((beta) => beta !== '' && !BETAS.test(beta) && !(boundThinking && beta.startsWith('thinking-binding-')))
    .map((beta) => beta.replace(/(?<=.)-\d{4}-\d\d-\d\d$/, ''));
}

/** Removes what only Anthropic's own API has from a Messages request. Returns the betas that the rest needs. */
export function fitForInvoke(fitting: Fitting): string[] {
  const { tree, body } = fitting;
  const forced = objectOf(fitting.get('tool_choice')).name;
  const tools = itemsIn(tree, 'tools').filter((tool) => {
    const type = stringIn(tool, 'type') ?? '';
    if (!ABSENT_TOOL.test(type)) return true;
    if (forced !== undefined && forced === stringIn(tool, 'name'))
      throw unsupportedByTarget('a "tool_choice" that forces a hosted tool', 'tool_choice');
    fitting.changed(`tools.${type}`);
    return false;
  });
  tree.set('tools', tools);
  removeSearches(fitting, true);
  removeBlocks(fitting, (block) => {
    const type = stringIn(block, 'type') ?? '';
    return ABSENT_BLOCK.test(type) && !(stringIn(block, 'name') ?? type).startsWith('tool_search');
  });
  tree.set(
    'messages',
    itemsIn(tree, 'messages').map((message) =>
      stringIn(message, 'role') === 'system' ? asReminder(message, fitting) : message,
    ),
  );
  if (body.mentions('"scope"')) {
    removeCacheScopes(tree);
    fitting.changed();
  }
  const betas = tools.flatMap((tool) => betasOfTool(stringIn(tool, 'type') ?? ''));
  if (tools.some((tool) => memberOf(tool, 'defer_loading'))) betas.push('tool-search-tool-2025-10-19');
  if (tools.some((tool) => memberOf(tool, 'input_examples'))) betas.push('tool-examples-2025-10-29');
  return betas;
}

/** Rewrites a later system message in place as user text, as a translation does. */
function asReminder(message: Tree, fitting: Fitting): Tree {
  const whole = stringIn(message, 'content');
  const blocks = whole === undefined ? itemsIn(message, 'content') : [treeOf({ text: whole })];
  const content = blocks.map((block) => {
    const words = stringIn(block, 'text');
    if (words === undefined) throw unsupportedByTarget('a system message that holds more than text', 'messages');
    return { type: 'text', text: reminderText(words), cache_control: memberOf(block, 'cache_control') };
  });
  fitting.changed('messages.system');
  return treeOf({ role: 'user', content });
}
