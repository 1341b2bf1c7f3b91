import type { ModelRules } from '@sluice/core';
import { parseJson } from '../json/json-value';
import { SourceText, type LazyText } from '../json/source-text';
import { FILLER, type Arranged } from '../neutral/arrange';
import { cacheControl } from '../neutral/cache-markers';
import { text, type AssistantPart, type Content, type Result } from '../neutral/conversation';
import { filenameOf, joinText, mediaIn, resultText, textOfFile, toUrl, unsupportedMedia } from '../neutral/media';

export function writeChatMessages({ system, turns }: Arranged, rules: ModelRules): object[] {
  const messages: object[] = system.length > 0 ? [{ role: 'system', content: writeContent(system) }] : [];
  const addUser = (parts: readonly Content[], afterResults: boolean): void => {
    if (afterResults && rules.resultsAlone) messages.push({ role: 'assistant', content: FILLER });
    messages.push({ role: 'user', content: writeContent(parts) });
  };
  turns.forEach((turn, i) => {
    const previous = turns[i - 1];
    if (turn.role === 'system') messages.push({ role: 'system', content: writeContent(turn.parts) });
    else if (turn.role === 'assistant') messages.push(writeAssistant(turn.parts, rules));
    else if (turn.role === 'user') {
      addUser(
        previous?.role === 'tool' ? [...mediaIn(previous.parts), ...turn.parts] : turn.parts,
        previous?.role === 'tool',
      );
    } else {
      // A tool message holds only text, so the result's images follow in a user message.
      for (const result of turn.parts) messages.push(writeResult(result));
      const media = mediaIn(turn.parts);
      if (media.length > 0 && turns[i + 1]?.role !== 'user') addUser(media, true);
    }
  });
  return messages;
}

/** Writes content as a plain string where possible, since some servers accept nothing else. */
function writeContent(content: readonly Content[]): LazyText | object[] {
  const parts = content.map(withFileAsText);
  if (parts.every((part) => part.type === 'text' && part.cache === undefined)) return joinText(parts);
  return parts.map((part) => ({ ...writePart(part), cache_control: cacheControl(part.cache) }));
}

/** Replaces a text file with its text, because Chat accepts no text file. */
function withFileAsText(part: Content): Content {
  if (part.type !== 'document') return part;
  const words = textOfFile(part);
  return words === undefined ? part : { ...text(`[File ${filenameOf(part)}]\n${words}`), cache: part.cache };
}

function writePart(part: Content): object {
  if (part.type === 'text') return { type: 'text', text: part.text };
  if (part.type === 'image') {
    const detail = part.detail === 'original' ? 'high' : part.detail;
    return { type: 'image_url', image_url: { url: toUrl(part.source), detail } };
  }
  if (part.type === 'audio' || 'url' in part.source) throw unsupportedMedia(part);
  return { type: 'file', file: { filename: filenameOf(part), file_data: toUrl(part.source) } };
}

function writeResult(result: Result): object {
  const content = writeContent([{ ...text(resultText(result)), cache: result.cache }]);
  return { role: 'tool', tool_call_id: result.callId, content };
}

function writeAssistant(parts: readonly AssistantPart[], rules: ModelRules): object {
  const calls: object[] = [];
  const details: unknown[] = [];
  const texts: LazyText[] = [];
  let reasoning = '';
  let extra: unknown;
  for (const part of parts) {
    if (part.type === 'text') texts.push(part.text);
    else if (part.type === 'call') {
      const called = { name: part.name, arguments: part.arguments || '{}' };
      calls.push({ id: part.id, type: 'function', function: called, extra_content: extra });
      extra = undefined;
    } else {
      reasoning += part.text;
      if (part.signed?.kind === 'details') details.push(parseJson(part.signed.data) ?? []);
      else if (part.signed?.kind === 'extra') extra = parseJson(part.signed.data);
    }
  }
  return {
    role: 'assistant',
    content: SourceText.join(texts) || (calls.length > 0 ? null : ''),
    // Models with `replayReasoning` reject a turn of tool calls that lacks this field, even if it would be empty.
    reasoning_content: rules.replayReasoning && (reasoning || calls.length > 0) ? reasoning : undefined,
    reasoning_details: details.length > 0 ? details.flat() : undefined,
    tool_calls: calls.length > 0 ? calls : undefined,
  };
}
