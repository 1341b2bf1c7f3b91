import { parseObject, textOf } from '../json/json-value';
import { RawJson, writeJson } from '../json/raw-json';
import { unwrapInput } from '../neutral/custom-tool';
import type { Block } from '../neutral/reply';
import { encodeReasoning } from '../neutral/signed-reasoning';
import type { ToolNames } from '../neutral/tool-names';
import { urlCitation } from '../search/search-output';

export type ItemStatus = 'in_progress' | 'completed' | 'incomplete';

/** Writes a block as an output item. The item's id is OpenAI's prefix for that type of item, followed by `suffix`. */
export function outputItem(
  block: Block,
  suffix: string,
  status: ItemStatus,
  toolNames: ToolNames,
): { id: string; json: string } {
  const { text, signed } = block;
  const write = (prefix: string, type: string, members: object): { id: string; json: string } => {
    const id = prefix + suffix;
    return { id, json: writeJson({ id, type, ...members }) };
  };
  if (block.search !== undefined) {
    const { queries, sources, failed } = block.search;
    const action = {
      type: 'search',
      query: queries[0] ?? '',
      queries,
      sources: sources.map(({ url }) => ({ type: 'url', url })),
    };
    const ending = failed ? 'failed' : 'completed';
    return write('ws', 'web_search_call', { status: status === 'in_progress' ? status : ending, action });
  }
  const parts = text === '' ? [] : [outputPart(block)];
  if (block.type === 'reasoning')
    return write('rs', 'reasoning', { summary: parts, encrypted_content: signed && encodeReasoning(signed) });
  if (block.type !== 'call') return write('msg', 'message', { status, role: 'assistant', content: parts });
  const { name, namespace, kind } = toolNames.original(block.name);
  const call = { status, call_id: block.id };
  if (kind === 'custom')
    return write('ctc', 'custom_tool_call', { ...call, name, namespace, input: unwrapInput(text) });
  if (kind === undefined) return write('fc', 'function_call', { ...call, name, namespace, arguments: text });
  if (kind === 'shell') {
    const { command = [], working_directory, timeout_ms } = parseObject(text) ?? {};
    const words = Array.isArray(command) ? command.map(wordOf) : ['sh', '-c', textOf(command)];
    return write('lsh', 'local_shell_call', {
      ...call,
      action: { type: 'exec', command: words, env: {}, working_directory, timeout_ms },
    });
  }
  return write('tsc', 'tool_search_call', {
    ...call,
    execution: 'client',
    arguments: RawJson.ofObjectText(text) ?? {},
  });
}

export function outputPart(block: Block): object {
  const { type, text } = block;
  if (type === 'reasoning') return { type: 'summary_text', text };
  return type === 'refusal'
    ? { type, refusal: text }
    : { type: 'output_text', text, annotations: annotationsOf(block), logprobs: [] };
}

export function annotationsOf({ citations = [], offset, text }: Block): object[] {
  return citations.map((citation) => ({
    type: 'url_citation',
    ...urlCitation({ ...citation, end: Math.min(citation.end, offset + text.length) }, offset),
  }));
}

function wordOf(value: unknown): string {
  return typeof value === 'string' ? value : JSON.stringify(value);
}
