import { GatewayError, unsupportedByTarget } from '@sluice/core';
import type { Destination } from '../destination';
import { CallIds } from './call-ids';
import {
  appendTurn,
  type AssistantPart,
  type Content,
  type Conversation,
  type Result,
  type Text,
  type Turn,
} from './conversation';

import { unsupportedWebMedia } from './media';

/** A conversation in the order that providers require. Tool results directly follow their calls, in the same order. */
export interface Arranged {
  readonly system: readonly Text[];
  readonly turns: readonly Turn[];
}

/** The text for a turn that must exist but has no content. Some models reject white space. */
export const FILLER = '.';

/**
 * Hoists system text, drops other issuers' reasoning, and pairs each tool result with its call under a valid id. With
 * `keepsSystemTurns`, system turns in the middle of the conversation stay where they are.
 */
export function arrange(conversation: Conversation, destination: Destination, keepsSystemTurns = false): Arranged {
  const { rules } = destination;
  const ids = new CallIds(rules.callIds);
  const slots = new Map<string, { results: (Result | undefined)[]; index: number }>();
  const system: Text[] = [];
  const turns: Turn[] = [];

  const addAssistant = (parts: AssistantPart[]): void => {
    const results: Result[] = [];
    let calls = 0;
    const kept = parts.flatMap((part): AssistantPart | [] => {
      if (part.type === 'text') return part.text === '' ? [] : part;
      if (part.type === 'call') {
        const id = ids.forCall(part.id);
        slots.set(id, { results, index: calls++ });
        return { ...part, id };
      }
      if (part.signed?.issuer === destination.id && !destination.dropsReasoning) return part;
      conversation.dropped.add('earlier_reasoning');
      return [];
    });
    if (kept.some((part) => part.type !== 'reasoning')) appendTurn(turns, { role: 'assistant', parts: kept });
    if (calls > 0) turns.push({ role: 'tool', parts: results });
  };

  for (const turn of conversation.turns) {
    if (turn.role === 'assistant') addAssistant(turn.parts);
    else if (turn.role === 'tool') {
      for (const result of turn.parts) {
        const callId = ids.forResult(result.callId) ?? '';
        const slot = slots.get(callId);
        if (slot === undefined) throw unmatchedResult(result.callId);
        checkMedia(result.content, destination);
        slot.results[slot.index] = { ...result, callId };
      }
    } else if (turn.role === 'user') {
      checkMedia(turn.parts, destination);
      appendTurn(turns, { role: 'user', parts: turn.parts.filter((part) => part.type !== 'text' || part.text !== '') });
    } else if (keepsSystemTurns && turns.length > 0) appendTurn(turns, { role: 'system', parts: [...turn.parts] });
    else if (conversation.remindsInPlace && turns.length > 0)
      appendTurn(turns, { role: 'user', parts: turn.parts.map(asReminder) });
    else for (const part of turn.parts) if (part.text !== '') system.push(part);
  }
  // A call without a result leaves a hole in the array. The provider decides whether to reject such a call.
  for (const turn of turns) if (turn.role === 'tool') turn.parts = turn.parts.filter(Boolean);
  const complete = turns.filter((turn) => turn.role !== 'tool' || turn.parts.length > 0);
  if (!rules.prefill && complete.at(-1)?.role === 'assistant')
    throw unsupportedByTarget("a last turn that is the assistant's");
  return { system, turns: complete };
}

/** Wraps system text as Claude Code itself does for a provider that accepts no system turns. */
function asReminder(part: Text): Text {
  return { ...part, text: `<system-reminder>\n${part.text}\n</system-reminder>` };
}

function checkMedia(parts: readonly Content[], { rules }: Destination): void {
  if (!rules.webMedia && parts.some((part) => part.type !== 'text' && 'url' in part.source)) {
    throw unsupportedWebMedia();
  }
}

function unmatchedResult(id: string): GatewayError {
  const message = `The tool result for ${JSON.stringify(id.slice(0, 80))} follows no call with that id, or repeats another result.`;
  return new GatewayError({ kind: 'unsuited', status: 400, code: 'invalid_value', message });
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
