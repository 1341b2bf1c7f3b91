import { unsupportedByTarget } from '@sluice/core';
import type { Destination } from '../destination';
import { SourceText, type LazyText } from '../json/source-text';
import { CallIds } from './call-ids';
import {
  appendTurn,
  text,
  type AssistantPart,
  type Content,
  type Conversation,
  type Result,
  type Text,
  type Turn,
} from './conversation';

import { mediaIn, unsupportedWebMedia } from './media';

/** A conversation in the order that providers require. Tool results directly follow their calls, in the same order. */
export interface Arranged {
  readonly system: readonly Text[];
  readonly turns: readonly Turn[];
}

/** The text for a turn that must exist but has no content. Some models reject white space. */
export const FILLER = '.';

export const NO_RESULT_TEXT = 'The call was interrupted, and has no result.';
const NO_RESULT = [text(NO_RESULT_TEXT)];

/**
 * Drops other issuers' reasoning, and pairs each tool call with a result under a valid id. A later system turn stays
 * where it is, since moving it would change the cached prefix. Without `keepsSystemTurns`, that turn becomes user text.
 */
export function arrange(conversation: Conversation, destination: Destination, keepsSystemTurns = false): Arranged {
  const { rules } = destination;
  const ids = new CallIds(rules.callIds);
  const slots = new Map<string, { results: Result[]; index: number }>();
  const system: Text[] = [];
  const turns: Turn[] = [];

  const addAssistant = (parts: AssistantPart[]): void => {
    const results: Result[] = [];
    const kept = parts.flatMap((part): AssistantPart | [] => {
      if (part.type === 'text') return part.text === '' ? [] : part;
      if (part.type === 'call') {
        const id = ids.forCall(part.id, turns.length);
        slots.set(id, { results, index: results.length });
        results.push({ type: 'result', callId: id, content: NO_RESULT, isError: true });
        return { ...part, id };
      }
      if (part.signed?.issuer === destination.id && !destination.dropsReasoning) return part;
      conversation.dropped.add('earlier_reasoning');
      return [];
    });
    if (kept.some((part) => part.type !== 'reasoning')) appendTurn(turns, { role: 'assistant', parts: kept });
    if (results.length > 0) turns.push({ role: 'tool', parts: results });
  };

  for (const turn of conversation.turns) {
    if (turn.role === 'assistant') addAssistant(turn.parts);
    else if (turn.role === 'tool') {
      for (const result of turn.parts) {
        const callId = ids.forResult(result.callId) ?? '';
        const slot = slots.get(callId);
        checkMedia(result.content, destination);
        if (slot === undefined) appendTurn(turns, { role: 'user', parts: asUserContent(result) });
        else slot.results[slot.index] = { ...result, callId };
      }
    } else if (turn.role === 'user') {
      checkMedia(turn.parts, destination);
      appendTurn(turns, { role: 'user', parts: turn.parts.filter((part) => part.type !== 'text' || part.text !== '') });
    } else {
      const parts = turn.parts.filter((part) => part.text !== '');
      if (turns.length === 0) for (const part of parts) system.push(part);
      else if (parts.length > 0)
        appendTurn(
          turns,
          keepsSystemTurns ? { role: 'system', parts } : { role: 'user', parts: parts.map(asReminder) },
        );
    }
  }
  if (turns.some(({ role, parts }) => role === 'tool' && parts.some(({ content }) => content === NO_RESULT)))
    conversation.dropped.add('missing_tool_result');
  if (!rules.prefill && turns.at(-1)?.role === 'assistant') {
    // A client that sends Claude a last assistant turn expects that text to be continued, which a new turn would not do.
    if (rules.family === 'claude') throw unsupportedByTarget("a last turn that is the assistant's");
    turns.push({ role: 'user', parts: [text(FILLER)] });
    conversation.dropped.add('prefill');
  }
  return { system, turns: rules.family === 'claude' ? turns.flatMap(withoutMediaInErrors) : turns };
}

/** Moves the media in error results to a user turn after the results, since Claude accepts only text in an error. */
function withoutMediaInErrors(turn: Turn): Turn | Turn[] {
  if (turn.role !== 'tool') return turn;
  const media = mediaIn(turn.parts.filter(({ isError }) => isError));
  if (media.length === 0) return turn;
  const parts = turn.parts.map((result) =>
    result.isError ? { ...result, content: result.content.filter(({ type }) => type === 'text') } : result,
  );
  return [
    { role: 'tool', parts },
    { role: 'user', parts: media },
  ];
}

/** Wraps system text as Claude Code itself does for a provider that accepts no system turns. */
export function reminderText(words: LazyText): LazyText {
  return SourceText.join(['<system-reminder>', words, '</system-reminder>'], '\n');
}

function asReminder(part: Text): Text {
  return { ...part, text: reminderText(part.text) };
}

function checkMedia(parts: readonly Content[], { rules }: Destination): void {
  if (!rules.webMedia && parts.some((part) => part.type !== 'text' && 'url' in part.source)) {
    throw unsupportedWebMedia();
  }
}

/** Returns a result that has no call as user content, since every provider rejects such a result. */
function asUserContent({ name, content, isError, cache }: Result): Content[] {
  const heading = text(`[${isError ? 'Error' : 'Result'} from ${name ? `the tool ${name}` : 'a tool'}]`);
  const parts = [heading, ...content.filter((part) => part.type !== 'text' || part.text !== '')];
  return parts.map((part, i) => (i === parts.length - 1 ? { ...part, cache } : part));
}

/**
 * Merges turns into strictly alternating user and model messages, for dialects that require that. `write` returns a
 * turn's blocks, and `filler` is the block for a message that has none.
 */
export function alternate<Block>(
  turns: readonly Turn[],
  write: (turn: Turn) => Block[],
  filler: Block,
  resultsAlone: boolean,
): { fromModel: boolean; blocks: Block[] }[] {
  const messages: { fromModel: boolean; blocks: Block[] }[] = [];
  turns.forEach((turn, i) => {
    const fromModel = turn.role === 'assistant';
    const blocks = write(turn);
    if (fromModel && blocks.length === 0) return;
    if (fromModel && messages.length === 0) messages.push({ fromModel: false, blocks: [] });
    if (resultsAlone && !fromModel && turns[i - 1]?.role === 'tool') messages.push({ fromModel: true, blocks: [] });
    const last = messages.at(-1);
    if (last?.fromModel !== fromModel) messages.push({ fromModel, blocks });
    else for (const block of blocks) last.blocks.push(block);
  });
  if (messages.length === 0) messages.push({ fromModel: false, blocks: [] });
  for (const { blocks } of messages) if (blocks.length === 0) blocks.push(filler);
  return messages;
}
