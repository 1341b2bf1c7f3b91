import { hash } from 'node:crypto';
import type { TenantMemory } from '../client-request';
import type { Conversation } from '../neutral/conversation';
import type { Reply } from '../neutral/reply';
import { decodeReasoning, encodeReasoning } from '../neutral/signed-reasoning';
import { interleaveReasoning } from '../neutral/interleave-reasoning';
import type { CallHistory } from '../response-format';

/** A tool call id shorter than this, such as `call_0`, recurs in other responses. */
const UNIQUE_ID_LENGTH = 12;
const OPENING_LENGTH = 1024;

export function callHistory({ turns, tools }: Conversation): CallHistory {
  const usedIds = new Set<string>();
  for (const turn of turns) {
    for (const part of turn.parts) if (part.type === 'call' && part.id.length < UNIQUE_ID_LENGTH) usedIds.add(part.id);
  }
  const first = tools.length + usedIds.size > 0 ? turns.find(({ role }) => role === 'user')?.parts[0] : undefined;
  return {
    firstMessageHash: first?.type === 'text' ? hash('sha256', String(first.text).slice(0, OPENING_LENGTH)) : '',
    usedIds,
  };
}

function keyOf(id: string, name: string, args: string, { firstMessageHash }: CallHistory): string {
  if (id.length >= UNIQUE_ID_LENGTH) return `call ${id}`;
  return `call ${id} ${hash('sha256', `${firstMessageHash} ${name} ${args.replace(/\s+/g, '')}`)}`;
}

/** Saves the reasoning behind a response's tool calls, for clients that send the calls back without it. */
export function rememberReasoning({ blocks }: Reply, history: CallHistory, memory: TenantMemory): void {
  const call = blocks.find(({ type }) => type === 'call');
  if (call === undefined) return;
  const signedParts = blocks.flatMap(({ signed, text }) =>
    signed === undefined ? [] : encodeReasoning(signed.kind === 'plain' ? { ...signed, text } : signed),
  );
  if (signedParts.length > 0)
    memory.remember(keyOf(call.id, call.name, call.text, history), JSON.stringify(signedParts));
}

/**
 * Restores saved reasoning to the turns whose tool calls came without it. Returns `undefined` if there are no such
 * turns.
 */
export function restoreReasoning(
  { turns }: Conversation,
  history: CallHistory,
  memory: TenantMemory,
): Promise<void> | undefined {
  // Only one turn is kept for each key, so that repeating a call cannot multiply the recalled data.
  const bare = new Map<string, Extract<Conversation['turns'][number], { role: 'assistant' }>>();
  for (const turn of turns) {
    if (turn.role !== 'assistant' || turn.parts.some((part) => part.type === 'reasoning' && part.signed)) continue;
    const call = turn.parts.find((part) => part.type === 'call');
    const key = call && keyOf(call.id, call.name, call.arguments, history);
    if (key !== undefined && !bare.has(key)) bare.set(key, turn);
  }
  if (bare.size === 0) return undefined;
  return memory.recall([...bare.keys()]).then((found) => {
    for (const [i, turn] of [...bare.values()].entries()) {
      const signedParts = (JSON.parse(found[i] ?? '[]') as string[]).flatMap((token) => decodeReasoning(token) ?? []);
      if (signedParts.length > 0) turn.parts = interleaveReasoning(turn.parts, signedParts);
    }
  });
}
