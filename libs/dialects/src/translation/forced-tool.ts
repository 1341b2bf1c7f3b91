import type { ModelRules } from '@sluice/core';
import { text, type Conversation } from '../neutral/conversation';

export function canForceTools({ forcedTools, droppedFields }: ModelRules): boolean {
  return forcedTools && !droppedFields.includes('tool_choice');
}

/** Replaces a forced tool call with an instruction, for a model that refuses to be forced. */
export function askForToolCall(conversation: Conversation): void {
  const { toolChoice } = conversation;
  const wanted = typeof toolChoice === 'object' ? `the tool ${toolChoice.name}` : 'at least one of the tools';
  addInstruction(conversation, `You must respond by calling ${wanted}. Do not respond with text alone.`);
  conversation.toolChoice = 'auto';
  conversation.dropped.add('tool_choice');
}

/** Adds an instruction after the client's messages, so that the cached prefix does not depend on it. */
export function addInstruction({ turns }: Conversation, instruction: string): void {
  const at = turns.at(-1)?.role === 'assistant' ? turns.length - 1 : turns.length;
  turns.splice(at, 0, { role: 'user', parts: [text(instruction)] });
}
