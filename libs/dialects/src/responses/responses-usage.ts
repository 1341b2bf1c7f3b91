import { NO_USAGE, type Counts, type SubCall, type Usage } from '@sluice/core';
import { readChatUsage } from '../chat/chat-usage';
import { countOf, isObject, objectOf, objectsOf, textOf, type JsonObject } from '../json/json-value';
import { labelOf, tierOf, withTool, type Extras } from '../usage-fields';

/**
 * Tool calls that the client runs. Any other kind counts as a hosted tool, so that a new one is not treated as free.
 */
const CLIENT_CALLS: ReadonlySet<string> = new Set([
  'function',
  'custom_tool',
  'computer',
  'local_shell',
  'apply_patch',
]);

/**
 * Reads a response's usage, which has Chat's counts under other names. `seen` holds the hosted tool calls that a stream
 * has shown.
 */
export function readResponsesUsage(response: JsonObject, seen?: Counts): Usage | undefined {
  const { usage, service_tier } = response;
  if (!isObject(usage)) return undefined;
  const read = readChatUsage({
    service_tier,
    usage: {
      ...usage,
      prompt_tokens: usage.input_tokens,
      completion_tokens: usage.output_tokens,
      prompt_tokens_details: usage.input_tokens_details,
      completion_tokens_details: usage.output_tokens_details,
    },
  });
  // xAI counts the tool calls that it bills, which can be fewer than those in the output.
  if (read === undefined || isObject(usage.server_side_tool_usage_details)) return read;
  const { tools } = readResponsesExtras(response, seen);
  if (tools === undefined) return read;
  return { ...read, tools: { ...tools, ...read.tools }, toolCalls: readImageModel(response, tools.image_generation) };
}

export function readResponsesExtras(response: JsonObject, seen?: Counts): Extras {
  // Some servers leave the output out of a stream's last event.
  let tools = objectsOf(response.output).reduce<Counts | undefined>(withHostedCall, undefined) ?? seen;
  for (const [name, counts] of Object.entries(objectOf(response.tool_usage))) {
    const { num_requests: requests, total_tokens: tokens } = objectOf(counts);
    const tool = name === 'image_gen' ? 'image_generation' : name;
    if (countOf(requests) > 0) tools = withTool(without(tools, tool), tool, countOf(requests));
    else if (countOf(tokens) > 0 && tools?.[tool] === undefined) tools = withTool(tools, tool, 1);
  }
  // The preview version of web search has its own price.
  if (tools?.web_search && objectsOf(response.tools).some(({ type }) => textOf(type).startsWith('web_search_preview')))
    tools = withTool(without(tools, 'web_search'), 'web_search_preview', tools.web_search);
  return { serviceTier: tierOf(response.service_tier), tools };
}

/** Adds an output item to the counts, if it is a billable call of a hosted tool. */
export function withHostedCall(tools: Counts | undefined, item: JsonObject): Counts | undefined {
  const type = textOf(item.type);
  if (!type.endsWith('_call') || item.status === 'failed' || item.execution === 'client') return tools;
  const tool = type.slice(0, -'_call'.length);
  const isLocalShell = tool === 'shell' && (objectOf(item.environment).type ?? 'local') === 'local';
  const onlyReadsPage = tool === 'web_search' && /^(?:open_page|find)/.test(textOf(objectOf(item.action).type));
  return CLIENT_CALLS.has(tool) || isLocalShell || onlyReadsPage ? tools : withTool(tools, tool, 1);
}

function without(tools: Counts | undefined, tool: string): Counts {
  return Object.fromEntries(Object.entries(tools ?? {}).filter(([name]) => name !== tool));
}

/**
 * Returns the usage of the hosted image tool, which is billed for its image model's tokens. The response must name the
 * model and report the tokens.
 */
function readImageModel({ tools, tool_usage }: JsonObject, images = 0): Record<string, SubCall> | undefined {
  const model = textOf(objectsOf(tools).find(({ type }) => type === 'image_generation')?.model);
  const counts = objectOf(objectOf(tool_usage).image_gen);
  const output = countOf(counts.output_tokens);
  if (model === '' || output === 0) return undefined;
  const media = {
    imageInput: countOf(objectOf(counts.input_tokens_details).image_tokens),
    imageOutput: Math.max(output - countOf(objectOf(counts.output_tokens_details).text_tokens), 0),
  };
  const usage: Usage = {
    ...NO_USAGE,
    input: countOf(counts.input_tokens),
    output,
    media,
    units: { name: 'images', count: images },
  };
  return { image_generation: { model: labelOf(model), usage } };
}
