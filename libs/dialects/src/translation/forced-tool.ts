import type { ModelRules } from '@sluice/core';
import { text, type Conversation } from '../neutral/conversation';

export function canForceTools({ forcedTools, droppedFields }: ModelRules): boolean {
  return forcedTools && !droppedFields.includes('tool_choice');
}

/** Returns the instruction that stands in for a forced call of the named tool, or of any tool if `name` is empty. */
export function toolCallInstruction(name: string): string {
  return `You must respond by calling ${name ? `the tool ${name}` : 'at least one of the tools'}. Do not respond with text alone.`;
}

/** Replaces a forced tool call with an instruction, for a model that refuses to be forced. */
export function askForToolCall(conversation: Conversation): void {
  const { toolChoice } = conversation;
  addInstruction(conversation, toolCallInstruction(typeof toolChoice === 'object' ? toolChoice.name : ''));
  conversation.toolChoice = 'auto';
  conversation.dropped.add('tool_choice');
}

/** Adds an instruction after the client's messages, so that the cached prefix does not depend on it. */
export function addInstruction({ turns }: Conversation, instruction: string): void {
  const at = turns.at(-1)?.role === 'assistant' ? turns.length - 1 : turns.length;
  turns.splice(at, 0, { role: 'user', parts: [text(instruction)] });
}
