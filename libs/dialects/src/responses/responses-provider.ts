import type { Destination } from '../destination';
import type { LazyText } from '../json/source-text';
import { arrange } from '../neutral/arrange';
import type { ProviderDialect } from '../neutral/codecs';
import type { AssistantPart, Content, Conversation, Result, Turn } from '../neutral/conversation';
import { filenameOf, joinText, mediaIn, resultText, toUrl, unsupportedMedia } from '../neutral/media';
import { functionDefinition, schemaFormat } from '../neutral/openai-fields';
import { takeEffort, takeMaxTokens, takeOpenaiFields, takeSampling, takeStop } from '../neutral/settings';
import { openaiSearchTool } from '../search/search-tools';
import { ResponsesDecoder } from './responses-decoder';

export const responsesProvider: ProviderDialect = {
  objectArguments: false,
  freeFormJson: true,
  write,
  decoder: (reply, context) => new ResponsesDecoder(reply, context),
  tokenCounter: {
    route: 'count-responses',
    write: ({ model, input, tools, tool_choice, text }) => ({ model, input, tools, tool_choice, text }),
    countField: 'input_tokens',
  },
};

const MIN_OUTPUT_TOKENS = 16;

function write(conversation: Conversation, destination: Destination, stream: boolean): object {
  const { model, rules } = destination;
  const { system, turns } = arrange(conversation, destination, rules.systemTurns);
  takeStop(conversation, rules, 0);
  const openaiFields = takeOpenaiFields(conversation, rules);
  const { format, verbosity, search } = conversation;
  // OpenAI refuses web search at the minimal effort.
  const efforts = search ? rules.efforts.filter((level) => level !== 'minimal') : rules.efforts;
  const effort = takeEffort(conversation, search ? { ...rules, efforts } : rules);
  const include = [
    ...(rules.reasoning === 'none' ? [] : ['reasoning.encrypted_content']),
    ...(search ? ['web_search_call.action.sources'] : []),
  ];
  const textFormat =
    format &&
    (format.schema ? { type: 'json_schema', ...schemaFormat(format, conversation, rules) } : { type: 'json_object' });
  // The system prompt is not sent as `instructions`, because JSON mode would not find the required word "json" there.
  const head = system.length > 0 ? [{ role: 'system', content: joinText(system) }] : [];
  return {
    model,
    input: [...head, ...turns.flatMap((turn) => writeTurn(turn, rules.api === 'prefer-responses'))],
    ...writeTools(conversation, destination),
    text: (textFormat ?? verbosity) && { format: textFormat, verbosity },
    max_output_tokens: takeMaxTokens(conversation, rules, MIN_OUTPUT_TOKENS),
    ...takeSampling(conversation, rules, ['temperature', 'top_p']),
    reasoning: effort && { effort, summary: conversation.showsReasoning && effort !== 'none' ? 'auto' : undefined },
    include: include.length > 0 ? include : undefined,
    store: false,
    ...openaiFields,
    stream: stream || undefined,
  };
}

function writeTools(conversation: Conversation, { rules }: Destination): object | undefined {
  const { tools, toolChoice, parallelCalls, search } = conversation;
  if (tools.length === 0 && search === undefined) return undefined;
  // Each definition states `strict`, which would default to true.
  const functions = tools.map((tool) => ({ type: 'function', ...functionDefinition(tool, conversation, rules) }));
  const choice = typeof toolChoice === 'object' ? { type: 'function', ...toolChoice } : toolChoice;

  return {
    tools: search ? [...functions, openaiSearchTool(search)] : functions,
    tool_choice: search?.isForced ? { type: 'web_search' } : choice,
    max_tool_calls: search?.maxUses,
    parallel_tool_calls: parallelCalls ? undefined : false,
  };
}

function writeTurn(turn: Turn, hasPhases: boolean): object[] {
  if (turn.role === 'assistant') return writeAssistant(turn.parts, hasPhases);
  if (turn.role === 'tool') return turn.parts.map(writeResult);
  const parts: Content[] = turn.parts;
  const isPlain = parts.length <= 1 && parts.every(({ type }) => type === 'text');
  return [{ role: turn.role, content: isPlain ? joinText(parts) : parts.map(writePart) }];
}

function writeResult(result: Result): object {
  const media = mediaIn([result]).map(writePart);
  const words = resultText(result);
  const output = media.length === 0 ? words : [...(words ? [{ type: 'input_text', text: words }] : []), ...media];
  return { type: 'function_call_output', call_id: result.callId, output };
}

function writePart(part: Content): object {
  if (part.type === 'text') return { type: 'input_text', text: part.text };
  const { type, source, detail = 'auto' } = part;
  if (type === 'audio') throw unsupportedMedia(part);
  if (type === 'image') return { type: 'input_image', image_url: toUrl(source), detail };
  return 'url' in source
    ? { type: 'input_file', file_url: source.url }
    : { type: 'input_file', filename: filenameOf(part), file_data: toUrl(source) };
}

/**
 * Writes an assistant turn. OpenAI rejects reasoning unless it is followed by the same item as before, with that item's
 * id.
 */
function writeAssistant(parts: readonly AssistantPart[], hasPhases: boolean): object[] {
  // The newest models perform worse if they cannot tell their commentary before a tool call from their final text.
  const phase = hasPhases ? (parts.some(({ type }) => type === 'call') ? 'commentary' : 'final_answer') : undefined;
  const items: object[] = [];
  let reasoning: object[] = [];
  let next = '';
  for (const part of parts) {
    if (part.type === 'reasoning') {
      if (part.signed?.kind !== 'item') continue;
      reasoning.push({ type: 'reasoning', id: part.signed.id, summary: [], encrypted_content: part.signed.data });
      next = part.signed.next ?? '';
      continue;
    }
    // If the client has removed the item that followed the reasoning, the reasoning must be dropped too.
    const id = next !== '' && next.startsWith('msg') === (part.type === 'text') ? next : undefined;
    if (id !== undefined) for (const item of reasoning) items.push(item);
    items.push(
      part.type === 'text'
        ? { ...assistantMessage(part.text, id), phase }
        : { type: 'function_call', id, call_id: part.id, name: part.name, arguments: part.arguments || '{}' },
    );
    reasoning = [];
    next = '';
  }
  return items;
}

function assistantMessage(text: LazyText, id: string | undefined): object {
  if (id === undefined) return { role: 'assistant', content: text };
  const content = [{ type: 'output_text', text, annotations: [], logprobs: [] }];
  return { type: 'message', id, role: 'assistant', status: 'completed', content };
}
